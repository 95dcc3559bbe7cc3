// From the columns of the nearest sites to a job's outputs.
#pragma once

#include "ops/distance/cuda/columns.cuh"

namespace tamis::detail::gpu {

/// 0 would take `sqrt`'s slow path.
inline __device__ double root_of(double square) { return square == 0 ? 0 : sqrt(square == 0 ? 1 : square); }

/// What `DistanceMap::write` would give for f32 distances and i32 sites, in a third of its instructions.
inline __device__ void write_usual_outputs(const DistanceMap& job, const Columns& columns,
                                           const std::uint32_t (*found)[group_width + 1], std::int64_t item, int left,
                                           int top) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const Rect& region = job.region;
  const int x = left + lane;
  if (x < region.x || x >= region.x + region.width) return;
  const int begin = max(top, static_cast<int>(region.y));
  const int end = min(top + band_height, static_cast<int>(region.y + region.height));
  const BandColumn* band = columns.band(item, top / band_height);
  const auto first_in = [&](const View& view, int bytes) {
    return row_of<std::byte>(view, begin - region.y, item) + (x - region.x) * bytes;
  };
  std::byte* distance = first_in(job.distance, sizeof(float));
  std::byte* nearest = first_in(job.nearest, sizeof(int2));
#pragma unroll 2
  for (int y = begin; y < end; ++y, distance += job.distance.row_stride, nearest += job.nearest.row_stride) {
    const int site_x = static_cast<int>(found[y - top][lane]);
    const int site_y = site_x < 0 ? y : BandColumn::at(band + site_x).row_of_nearest(y);
    const double length = root_of(job.square_of(x - site_x, y - site_y));
    const bool none = site_x < 0 || length > job.max_distance;
    if (job.distance.data != nullptr)
      *reinterpret_cast<float*>(distance) = none ? HUGE_VALF : static_cast<float>(length);
    if (job.nearest.data == nullptr) continue;
    reinterpret_cast<int*>(nearest)[0] = none ? -1 : site_x;
    reinterpret_cast<int*>(nearest)[1] = none ? -1 : site_y;
  }
}

/// For a warp's 32x32 pixels. `found` holds the column of each one's nearest site, or all ones for none.
inline __device__ void write_outputs(const DistanceMap& job, Part part, const Columns& columns,
                                     const std::uint32_t (*found)[group_width + 1], std::int64_t item, int left,
                                     int top) {
  const bool is_usual = !columns.turned && part == Part::whole && job.squared.empty() &&
                        max(columns.width, columns.height) <= most_tiled_side &&
                        (job.distance.empty() || job.distance.type == Type::f32) &&
                        (job.nearest.empty() || job.nearest.type == Type::i32);
  if (is_usual) return write_usual_outputs(job, columns, found, item, left, top);
  const int across = min(columns.width - left, group_width);
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x % 32); i < across * band_height; i += 32) {
    const int dx = columns.turned ? i / band_height : across == group_width ? i % group_width : i % across;
    const int dy = columns.turned ? i % band_height : across == group_width ? i / group_width : i / across;
    const auto turn = [&](std::int64_t x, std::int64_t y) { return columns.turned ? Point{y, x} : Point{x, y}; };
    const std::uint32_t y = top + dy;
    const Point pixel = turn(left + dx, y);
    const Rect& region = job.region;
    if (pixel.x < region.x || pixel.y < region.y || pixel.x >= region.x + region.width ||
        pixel.y >= region.y + region.height)
      continue;
    Point site{-1, -1};
    if (const int x = static_cast<int>(found[dy][dx]); x >= 0) {
      const BandColumn column = columns.band(item, top / band_height)[x];
      site = turn(x, column.row_of_nearest(y));
    }
    if (part == Part::whole || site != pixel) job.write(item, pixel, site, part == Part::inside);
  }
}

}  // namespace tamis::detail::gpu
