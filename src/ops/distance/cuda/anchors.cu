// The exact distance transform of any image.
//
// Along a row, the column of the nearest site never moves left. So it is found for a few anchor pixels, then for
// anchors eight times as close, each searched for only between its two neighbours' answers, and at last for the 32
// pixels between two anchors. Every level looks at each column a few times, whatever the sites. Limited by integer
// arithmetic.
#include "ops/distance/cuda/methods.hpp"
#include "ops/distance/cuda/outputs.cuh"
#include "ops/distance/cuda/search.cuh"
#include "ops/distance/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using namespace distance_tuning;

constexpr int segment_width = group_width;

template <class Cost>
struct Search {
  Columns columns;
  Metric<Cost> metric;
  double reach;  ///< `max_distance` in steps along a row.
  Cover cover;
  int segments;
  /// For pixels 0, 32, 64, ... and the last, by image, band, anchor and row: the nearest column, or -1 if neither it
  /// nor the pixels up to the next anchors have a site within reach. Null for an image of one segment.
  int* anchors;

  /// This thread's row of a band.
  [[nodiscard]] __device__ int row_of(int band) const {
    return (cover.first_band + band) * band_height + static_cast<int>(threadIdx.x % 32);
  }
  [[nodiscard]] __device__ int x_of(int anchor) const {
    return anchor < segments ? anchor * segment_width : columns.width - 1;
  }
  [[nodiscard]] __device__ int& anchor(std::int64_t item, int band, int index) const {
    return anchors[((item * cover.bands + band) * (segments + 1) + min(index, segments)) * band_height +
                   threadIdx.x % 32];
  }
};

/// Calls `task(item, band, index)` with a warp for each of `count` indices in each band of the region.
template <class Cost, class Task>
__device__ void for_each_warp_task(const Search<Cost>& search, int count, Task task) {
  const int bands = search.cover.bands;
  const std::int64_t total = search.columns.batch * bands * count;
#pragma unroll 1
  for (std::int64_t i = first_index() / 32; i < total; i += index_step() / 32) {
    const auto quotient = [&](std::int64_t a, int b) -> std::int64_t {
      return total >> 32 == 0 ? static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b) : a / b;
    };
    const std::int64_t line = quotient(i, count);
    const std::int64_t item = quotient(line, bands);
    task(item, static_cast<int>(line - item * bands), static_cast<int>(i - line * count));
  }
}

/// Anchors `stride` segments apart need not look farther than this.
template <class Cost>
__device__ Cost limit_for(const Search<Cost>& search, int stride) {
  const double radius = search.reach + 2.0 * stride * segment_width;
  return radius * radius + 1 < static_cast<double>(Metric<Cost>::none()) ? static_cast<Cost>(radius * radius + 1)
                                                                         : Metric<Cost>::none();
}

/// The anchors whose index is a multiple of `stride`, and the last. Each may have to look at a whole row, so the warps
/// of a block share one, and each takes a part of the row.
template <class Cost>
__global__ __launch_bounds__(32 * top_warps) void find_top_anchors(const __grid_constant__ Search<Cost> search,
                                                                   int stride) {
  __shared__ Cost costs[top_warps][32];
  __shared__ int columns[top_warps][32];
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warps = static_cast<int>(blockDim.x / 32);
  const std::int64_t part = ceil_div(search.columns.group_count, warps) * std::int64_t{group_width};
  for_each_warp_task(
      search, (ceil_div(search.segments, stride) + 1) * warps, [&](std::int64_t item, int band, int task) {
        const int warp = task % warps;
        const int anchor = task / warps * stride;
        const int y = search.row_of(band);
        Cost best = limit_for(search, stride);
        int found = -1;
        if (y < search.columns.height && warp * part < search.columns.width) {
          const auto high = min((warp + 1) * part, std::int64_t{search.columns.width}) - 1;
          found = RowSearch<Cost>(search.columns, item, y, search.metric)
                      .nearest(search.x_of(anchor), static_cast<int>(warp * part), static_cast<int>(high), best);
        }
        costs[warp][lane] = best, columns[warp][lane] = found;
        __syncthreads();
        if (warp == 0) {
          for (int other = 1; other < warps; ++other) {
            if (costs[other][lane] < best) best = costs[other][lane], found = columns[other][lane];
          }
          search.anchor(item, band, anchor) = found;
        }
        __syncthreads();
      });
}

/// The anchors whose index is a multiple of `stride`, between those of the level before.
template <class Cost>
__global__ __launch_bounds__(32 * block_warps) void find_anchors(const __grid_constant__ Search<Cost> search,
                                                                 int stride) {
  for_each_warp_task(search, ceil_div(search.segments, stride), [&](std::int64_t item, int band, int index) {
    const int y = search.row_of(band);
    if (y >= search.columns.height || index % fan_out == 0) return;
    const int before = index / fan_out * fan_out * stride;
    const int left = search.anchor(item, band, before);
    const int right = search.anchor(item, band, before + fan_out * stride);
    const RowSearch<Cost> row(search.columns, item, y, search.metric);
    Cost best = limit_for(search, stride);
    search.anchor(item, band, index * stride) =
        min(left, right) < 0 ? -1 : row.nearest(search.x_of(index * stride), min(left, right), max(left, right), best);
  });
}

/// A warp takes 32x32 pixels, a thread a row of them: every eighth pixel first, and then those between.
template <class Cost>
__global__ __launch_bounds__(32 * block_warps, 6) void fill_segments(const __grid_constant__ Search<Cost> search,
                                                                     const __grid_constant__ DistanceMap job,
                                                                     Part part) {
  __shared__ std::uint32_t results[block_warps][band_height][segment_width + 1];
  auto* tile = results[threadIdx.x / 32];
  for_each_warp_task(search, search.cover.groups, [&](std::int64_t item, int band, int index) {
    const int segment = search.cover.first_group + index;
    const int left = segment * segment_width;
    const int top = (search.cover.first_band + band) * band_height;
    const int y = top + static_cast<int>(threadIdx.x % 32);
    const int pixels = min(search.columns.width - left, segment_width);
    std::uint32_t* mine = tile[threadIdx.x % 32];
    int low = y < search.columns.height ? 0 : -1;
    int high = search.columns.width - 1;
    if (search.anchors != nullptr && low == 0) {
      const int before = search.anchor(item, band, segment);
      const int after = search.anchor(item, band, segment + 1);
      low = min(before, after), high = max(before, after);
    }

    const RowSearch<Cost> row(search.columns, item, y, search.metric);
    if (low < 0) {
      for (int x = 0; x < segment_width; ++x) mine[x] = ~0U;
    } else {
      Cost inner_costs[3];
      int inner[3] = {high, high, high};
      if (pixels > 8) row.template scan<3, 8>(left + 8, low, high, inner_costs, inner);
#pragma unroll 1
      for (int first = 0; first < pixels; first += 8) {
        const int next = first == 0 ? inner[0] : first == 8 ? inner[1] : first == 16 ? inner[2] : high;
        Cost costs[8];
        int found[8];
        row.template scan<8, 1>(left + first, min(low, next), max(low, next), costs, found);
#pragma unroll
        for (int i = 0; i < 8; ++i) mine[first + i] = costs[i] < Metric<Cost>::none() ? found[i] : -1;
        low = next;
      }
    }
    __syncwarp();
    write_outputs(job, part, search.columns, tile, item, left, top);
    __syncwarp();
  });
}

template <class Cost>
void run_with(const DistanceMap& job, Call& call) {
  const Columns columns = make_columns(job, call);
  const Spacing spacing = columns.turned ? Spacing{job.spacing.y, job.spacing.x} : job.spacing;
  const Rect region =
      columns.turned ? Rect{job.region.y, job.region.x, job.region.height, job.region.width} : job.region;
  const double ratio = spacing.y / spacing.x;
  Search<Cost> search{columns, {static_cast<Cost>(ratio * ratio)}, job.max_distance / spacing.x, Cover(region)};
  search.segments = static_cast<int>(ceil_div(std::int64_t{columns.width}, segment_width));
  const std::int64_t lines = columns.batch * search.cover.bands;
  if (search.segments > 1) search.anchors = call.scratch<int>(lines * (search.segments + 1) * band_height);

  const auto warps_for = [&](std::int64_t count) { return grid_over(call, lines * count * 32, 32 * block_warps); };
  int top_stride = 1;
  while (search.segments > 2 * fan_out * top_stride) top_stride *= fan_out;

  for_each_part(columns, job, call, [&](Part part) {
    if (search.segments > 1) {
      const int threads = 32 * std::min(ceil_div(search.segments, 32), top_warps);
      const std::int64_t blocks = lines * (ceil_div(search.segments, top_stride) + 1);
      launch(call, find_top_anchors<Cost>, grid_over(call, blocks * threads, threads), search, top_stride);
    }
    for (int stride = top_stride / fan_out; stride > 0; stride /= fan_out) {
      launch(call, find_anchors<Cost>, warps_for(ceil_div(search.segments, stride)), search, stride);
    }
    launch(call, fill_segments<Cost>, warps_for(search.cover.groups), search, job, part);
  });
}

}  // namespace

bool distance_by_anchors(const DistanceMap& job, Call& call) {
  (has_narrow_costs(job) ? run_with<std::uint32_t>
   : job.isotropic()     ? run_with<std::uint64_t>
                         : run_with<double>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
