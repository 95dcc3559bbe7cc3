// The exact distance transform of any image.
//
// Along a row, the column of the nearest site never moves left. So it is found for a few anchor pixels, then for
// anchors eight times as close, each searched for only between its two neighbours' answers, and at last for the 32
// pixels between two anchors. Every level looks at each column a few times, whatever the sites. Limited by integer
// arithmetic.
#include "cuda/epilogue.cuh"
#include "cuda/roots.cuh"
#include "ops/distance/cuda/methods.hpp"
#include "ops/distance/cuda/search.cuh"
#include "ops/distance/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using namespace distance_tuning;

constexpr int segment_width = 32;

template <class Cost>
struct Search {
  Columns columns;
  Metric<Cost> metric;
  double reach;            ///< `max_distance` in steps along a row.
  std::uint32_t max_cost;  ///< The largest 32-bit cost within reach.
  int first_band;
  int bands;
  int segments;
  /// For pixels 0, 32, 64, ... and the last, by image, band, anchor and row: the nearest column, or -1 if neither it
  /// nor the pixels up to the next anchors have a site within reach. Null for an image of one segment.
  int* anchors;

  /// This thread's row of a band.
  [[nodiscard]] __device__ int row_of(int band) const {
    return (first_band + band) * band_height + static_cast<int>(threadIdx.x % 32);
  }
  [[nodiscard]] __device__ int x_of(int anchor) const {
    return anchor < segments ? anchor * segment_width : columns.width - 1;
  }
  [[nodiscard]] __device__ int& anchor(std::int64_t item, int band, int index) const {
    return anchors[((item * bands + band) * (segments + 1) + min(index, segments)) * band_height + threadIdx.x % 32];
  }
};

/// Calls `task(item, band, index)` with a warp for each of `count` indices in each band of the region.
template <class Cost, class Task>
__device__ void for_each_warp_task(const Search<Cost>& search, int count, Task task) {
  const std::int64_t total = search.columns.batch * search.bands * count;
#pragma unroll 1
  for (std::int64_t i = first_index() / 32; i < total; i += index_step() / 32) {
    const auto quotient = [&](std::int64_t a, int b) -> std::int64_t {
      return total >> 32 == 0 ? static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b) : a / b;
    };
    const std::int64_t line = quotient(i, count);
    const std::int64_t item = quotient(line, search.bands);
    task(item, static_cast<int>(line - item * search.bands), static_cast<int>(i - line * count));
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

/// A signed map is two searches, each of which writes the pixels that are not its sites.
enum class Part { whole, outside, inside };

/// What a search keeps for each pixel, and how that becomes the outputs.
enum class Kept {
  plain_costs,  ///< The usual request: f32 distances alone, with equal spacings.
  costs,        ///< Any distances and squares, with equal spacings.
  sites,        ///< Everything else, at several times the work.
};

/// Calls `write(address, cost)` for this thread's column of the warp's pixels in `view`, which is the region's.
template <int Unrolled, class Write>
__device__ void for_each_cost(const Rect& region, Part part, const std::uint32_t (*costs)[segment_width + 1],
                              Place corner, const View& view, int sample_bytes, Write write) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const auto x = static_cast<int>(corner.x - region.x) + lane;
  if (x < 0 || x >= region.width) return;
  const auto first = static_cast<int>(corner.y - region.y);
  const int begin = max(-first, 0);
  const int end = min(static_cast<int>(region.height) - first, band_height);
  std::byte* out = row_of<std::byte>(view, first + begin, corner.item) + x * sample_bytes;
#pragma unroll Unrolled
  for (int y = begin; y < end; ++y, out += view.row_stride) {
    if (const std::uint32_t cost = costs[y][lane]; cost != 0 || part == Part::whole) write(out, cost);
  }
}

/// Both give what `DistanceMap::write` would.
template <Kept What>
__device__ void write_costs(const DistanceMap& job, Part part, std::uint32_t max_cost,
                            const std::uint32_t (*costs)[segment_width + 1], Place corner) {
  const double unit = job.spacing.x * job.spacing.x;
  if constexpr (What == Kept::plain_costs) {
    const auto write = [&](auto distance_of) {
      for_each_cost<4>(job.region, part, costs, corner, job.distance, 4, [&](std::byte* out, std::uint32_t cost) {
        const float distance = distance_of(cost);
        *reinterpret_cast<float*>(out) = part == Part::inside ? -distance : distance;
      });
    };
    const auto slowly = [&](std::uint32_t cost) {
      return cost > max_cost ? HUGE_VALF : static_cast<float>(length_of(cost, unit));
    };
    if (unit != 1) return write(slowly);
    const std::uint32_t most_usual = min(max_cost, (1U << 24) - 1);
    write([&](std::uint32_t cost) {
      const float root = root_of(static_cast<float>(cost));
      return cost <= most_usual ? root : slowly(cost);
    });
  } else {
    const auto write = [&](const View& view, auto value_of) {
      if (view.empty()) return;
      for_each_cost<1>(job.region, part, costs, corner, view, bytes_of(view.type),
                       [&](std::byte* out, std::uint32_t cost) {
                         const double value = cost > max_cost ? HUGE_VAL : value_of(cost);
                         SampleBlock<1, 1>{view.type, out, 0, 0}.store<double>({part == Part::inside ? -value : value},
                                                                               job.rounding);
                       });
    };
    write(job.distance, [&](std::uint32_t cost) { return length_of(cost, unit); });
    write(job.squared, [&](std::uint32_t cost) { return cost * unit; });
  }
}

/// `found` holds each pixel's column, or all ones for none.
__device__ void write_outputs(const DistanceMap& job, Part part, const Columns& columns,
                              const std::uint32_t (*found)[segment_width + 1], std::int64_t item, int left, int top) {
  const int across = min(columns.width - left, segment_width);
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x % 32); i < across * band_height; i += 32) {
    const int dx = columns.turned ? i / band_height : across == segment_width ? i % segment_width : i % across;
    const int dy = columns.turned ? i % band_height : across == segment_width ? i / segment_width : i / across;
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
      site = turn(x, column.up(y) <= column.down(y) ? y - column.up(y) : y + column.down(y));
    }
    if (part == Part::whole || site != pixel) job.write(item, pixel, site, part == Part::inside);
  }
}

/// Where sites are dense, trying every column in 16 bits is quickest. False if they are not, for some row of the warp.
__device__ bool fill_dense(const RowSearch<std::uint32_t>& row, int left, int low, int high, std::uint32_t* costs) {
  // Beyond these offsets a square would not fit 16 bits.
  if (!__all_sync(whole_warp, low >= 0 && high - low < most_dense_columns && low > left - 128 && high < left + 160))
    return false;
  if (!__any_sync(whole_warp, high - low > few_columns)) return false;
  std::uint32_t pairs[segment_width / 2];
  row.scan_short(left, low, high, pairs);
  std::uint32_t largest = 0;
#pragma unroll
  for (int i = 0; i < segment_width / 2; ++i) {
    largest = lane_extremum<std::uint16_t, true>(largest, pairs[i]);
    costs[2 * i] = pairs[i] & 0xffff;
    costs[2 * i + 1] = pairs[i] >> 16;
  }
  return __all_sync(whole_warp, max(largest & 0xffff, largest >> 16) < row.short_limit);
}

/// A warp takes 32x32 pixels, a thread a row of them: every eighth pixel first, and then those between.
template <class Cost, Kept What>
__global__ __launch_bounds__(32 * block_warps, What == Kept::sites
                                                   ? 6
                                                   : 8) void fill_segments(const __grid_constant__ Search<Cost> search,
                                                                           const __grid_constant__ DistanceMap job,
                                                                           Part part, int first_segment, int segments) {
  __shared__ std::uint32_t results[block_warps][band_height][segment_width + 1];
  auto* tile = results[threadIdx.x / 32];
  for_each_warp_task(search, segments, [&](std::int64_t item, int band, int index) {
    const int segment = first_segment + index;
    const int left = segment * segment_width;
    const int top = (search.first_band + band) * band_height;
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
    bool done = false;
    if constexpr (What != Kept::sites) done = fill_dense(row, left, low, high, mine);
    if (low < 0) {
      for (int x = 0; x < segment_width; ++x) mine[x] = ~0U;
    } else if (!done) {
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
        for (int i = 0; i < 8; ++i) {
          if constexpr (What != Kept::sites)
            mine[first + i] = costs[i];
          else
            mine[first + i] = costs[i] < Metric<Cost>::none() ? found[i] : -1;
        }
        low = next;
      }
    }
    __syncwarp();
    if constexpr (What != Kept::sites)
      write_costs<What>(job, part, search.max_cost, tile, {left, top, item});
    else
      write_outputs(job, part, search.columns, tile, item, left, top);
    __syncwarp();
  });
}

template <class Cost>
void run_with(const DistanceMap& job, Call& call) {
  Search<Cost> search{};
  const Columns& columns = search.columns = make_columns(job, call);
  const Spacing spacing = columns.turned ? Spacing{job.spacing.y, job.spacing.x} : job.spacing;
  const Rect region =
      columns.turned ? Rect{job.region.y, job.region.x, job.region.height, job.region.width} : job.region;
  search.metric = {spacing.y / spacing.x * (spacing.y / spacing.x)};
  search.reach = job.max_distance / spacing.x;
  search.max_cost = static_cast<std::uint32_t>(std::min(search.reach * search.reach + 1, 0x1p31 - 1));
  while (std::sqrt(search.max_cost * (spacing.x * spacing.x)) > job.max_distance) --search.max_cost;
  search.first_band = static_cast<int>(region.y / band_height);
  search.bands = static_cast<int>(ceil_div(region.y + region.height, band_height)) - search.first_band;
  search.segments = static_cast<int>(ceil_div(std::int64_t{columns.width}, segment_width));
  const std::int64_t lines = columns.batch * search.bands;
  if (search.segments > 1) search.anchors = call.scratch<int>(lines * (search.segments + 1) * band_height);

  const auto warps_for = [&](std::int64_t count) { return grid_over(call, lines * count * 32, 32 * block_warps); };
  const int first_segment = static_cast<int>(region.x / segment_width);
  const int segments = static_cast<int>(ceil_div(region.x + region.width, segment_width)) - first_segment;
  auto fill = fill_segments<Cost, Kept::sites>;
  if constexpr (sizeof(Cost) == 4) {
    const bool plain = job.squared.empty() && job.distance.type == Type::f32;
    if (job.nearest.empty() && !columns.turned)
      fill = plain ? fill_segments<Cost, Kept::plain_costs> : fill_segments<Cost, Kept::costs>;
  }
  int top_stride = 1;
  while (search.segments > 2 * fan_out * top_stride) top_stride *= fan_out;

  const auto run_part = [&](Part part) {
    find_columns(columns, job, part == Part::inside, call);
    if (search.segments > 1) {
      const int threads = 32 * std::min(ceil_div(search.segments, 32), top_warps);
      const std::int64_t blocks = lines * (ceil_div(search.segments, top_stride) + 1);
      launch(call, find_top_anchors<Cost>, grid_over(call, blocks * threads, threads), search, top_stride);
    }
    for (int stride = top_stride / fan_out; stride > 0; stride /= fan_out) {
      launch(call, find_anchors<Cost>, warps_for(ceil_div(search.segments, stride)), search, stride);
    }
    launch(call, fill, warps_for(segments), search, job, part, first_segment, segments);
  };
  run_part(job.signed_distance ? Part::outside : Part::whole);
  if (job.signed_distance) run_part(Part::inside);
}

}  // namespace

bool distance_by_anchors(const DistanceMap& job, Call& call) {
  constexpr int max_narrow_side = 32'700;  // With a segment's overhang, two squares add up to less than 2^31.
  const bool narrow = std::max(job.src.size.width, job.src.size.height) <= max_narrow_side;
  (!job.isotropic() ? run_with<double> : narrow ? run_with<std::uint32_t> : run_with<std::uint64_t>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
