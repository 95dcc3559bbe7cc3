// Images of a few columns, or a few rows: each pixel tries the nearest site of every column. Limited by the issue of
// instructions.
#include "cuda/divider.hpp"
#include "ops/distance/cuda/outputs.cuh"
#include "ops/distance/cuda/search.cuh"

namespace tamis::detail::gpu {
namespace {

/// Of a band's columns, the one with the nearest site to `pixel`, or -1.
template <class Cost>
__device__ int nearest_column(const BandColumn* band, int width, int2 pixel, Metric<Cost> metric) {
  Cost best = Metric<Cost>::none();
  int found = -1;
#pragma unroll 2
  for (int x = 0; x < width; ++x) {
    const Cost cost = metric.down(BandColumn::at(band + x).nearest(pixel.y)) + Metric<Cost>::across(x - pixel.x);
    if (cost < best) best = cost, found = x;
  }
  return found;
}

/// `row_ratio` is as in `Metric`, and the dividers are by the region's sides. A `Plain` job has equal spacings, and
/// wants only unsigned distances in f32.
template <bool Plain>
__global__ void try_every_column(const __grid_constant__ Columns columns, const __grid_constant__ DistanceMap job,
                                 Part part, double row_ratio, Divider by_width, Divider by_height) {
  const auto count = static_cast<std::uint32_t>(job.region.size().area() * columns.batch);
  const auto turn = [&](int2 p) { return columns.turned ? int2{p.y, p.x} : p; };
#pragma unroll 1
  for (auto i = static_cast<std::uint32_t>(first_index()); i < count; i += index_step()) {
    const std::uint32_t line = by_width.of_index(i);
    const std::uint32_t item = by_height.of_index(line);
    const uint2 place{i - line * by_width.divisor, line - item * by_height.divisor};
    const int2 pixel{static_cast<int>(job.region.x + place.x), static_cast<int>(job.region.y + place.y)};
    const int2 own = turn(pixel);
    const BandColumn* band = columns.band(item, static_cast<std::uint32_t>(own.y) / band_height);
    const int x = Plain || job.isotropic() ? nearest_column<std::uint64_t>(band, columns.width, own, {})
                                           : nearest_column<double>(band, columns.width, own, {row_ratio});
    if constexpr (Plain) {
      const double length =
          x < 0 ? HUGE_VAL : root_of(job.square_of<std::int64_t>(x - own.x, BandColumn::at(band + x).nearest(own.y)));
      row_of<float>(job.distance, place.y, item)[place.x] =
          length > job.max_distance ? HUGE_VALF : static_cast<float>(length);
    } else {
      const int2 site = x < 0 ? int2{-1, -1} : turn({x, BandColumn::at(band + x).row_of_nearest(own.y)});
      if (part == Part::whole || site.x != pixel.x || site.y != pixel.y)
        job.write(item, {pixel.x, pixel.y}, {site.x, site.y}, part == Part::inside);
    }
  }
}

}  // namespace

bool distance_in_narrow_images(const DistanceMap& job, Call& call) {
  constexpr int pixels_per_thread = 4;
  const Columns columns = make_columns(job, call);
  const double ratio = columns.turned ? job.spacing.x / job.spacing.y : job.spacing.y / job.spacing.x;
  const auto by = [](std::int64_t side) { return Divider(static_cast<std::uint32_t>(side), Rounding::toward_zero); };
  const bool plain = job.isotropic() && !job.signed_distance && job.squared.empty() && job.nearest.empty() &&
                     job.distance.type == Type::f32;
  for_each_part(columns, job, call, [&](Part part) {
    launch(call, plain ? try_every_column<true> : try_every_column<false>,
           grid_over(call, ceil_div(job.region.size().area() * columns.batch, pixels_per_thread)), columns, job, part,
           ratio * ratio, by(job.region.width), by(job.region.height));
  });
  return true;
}

}  // namespace tamis::detail::gpu
