// Distances with equal spacings, when the sites themselves are not wanted.
//
// A warp takes 32x32 pixels. It first finds a site that is near their middle. Another site is nearer than that one to
// some of the pixels only if it is to one of the four corners, which few are. The lanes test 32 groups of columns for
// that at a time, and then the columns of each group that passes. For those that are left, each lane lowers the costs
// of one row. Limited by integer arithmetic, and among few sites by memory.
#include "cuda/epilogue.cuh"
#include "cuda/roots.cuh"
#include "cuda/warp.cuh"
#include "ops/distance/cuda/methods.hpp"
#include "ops/distance/cuda/search.cuh"
#include "ops/distance/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using namespace distance_tuning;
using Cost = std::uint32_t;

constexpr int side = band_height;
static_assert(side == group_width);

__device__ Cost squared(int offset) { return offset * offset; }

/// The squared distances from one warp's pixels to their nearest sites. Each lane has a row.
class TileCosts {
 public:
  __device__ TileCosts(const Columns& columns, std::int64_t item, int band, int group)
      : columns_(columns.band(item, band)),
        groups_(columns.band_groups(item, band)),
        width_(columns.width),
        group_count_(columns.group_count),
        group_(group),
        left_(group * side),
        top_(band * side) {}

  /// Costs beyond `limit` may be too high. They go to `row`.
  __device__ void find(Cost limit, Cost* row) {
    const int reference = find_reference(limit);
    if (reference < 0) {
      for (int i = 0; i < side; ++i) row[i] = ~Cost{0};
      return;
    }
    const std::uint32_t own_sites = BandColumn::at(columns_ + min(left_ + lane(), width_ - 1)).sites;
    if (__popc(__ballot_sync(whole_warp, __popc(own_sites) > 1)) >= least_dense_columns) {
      spread_own_columns();
    } else {
      for (Cost& cost : lifted_) cost = ~Cost{0};
      open(group_);
    }
    lower_by(reference, reference);

    Cost worst = 0;
#pragma unroll
    for (int i = 0; i < side; ++i) worst = max(worst, cost(i));
    worst_ = min(greatest_in_warp(worst), limit + 1);
    const auto [first, last] = groups_within(worst_);
#pragma unroll 1
    for (int start = first; start <= last; start += 32) {
      const int group = start + lane();
      const bool passes = group <= last && group != group_ && may_be_nearer(groups_ + group, group * side, side);
#pragma unroll 1
      for (unsigned rest = __ballot_sync(whole_warp, passes); rest != 0; rest &= rest - 1) open(start + lowest(rest));
    }
#pragma unroll
    for (int i = 0; i < side; ++i) row[i] = cost(i);
  }

 private:
  /// Pixel i costs height + (offset + i)^2. Its own i^2 is the same for every column, and is left out until the end;
  /// this keeps the rest from going below zero meanwhile.
  static constexpr Cost lift = side * side;

  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }
  static __device__ int lowest(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }
  static __device__ Cost height(const BandColumn& column, int y) { return Metric<Cost>{}.down(column.nearest(y)); }

  [[nodiscard]] __device__ Cost cost(int i) const { return lifted_[i] - lift + squared(i); }

  /// The first and last group that may have a site at less than that cost from a pixel.
  [[nodiscard]] __device__ int2 groups_within(Cost cost) const {
    const int reach = static_cast<int>(__fsqrt_ru(__uint2float_ru(cost))) / side + 1;
    return {max(group_ - reach, 0), min(group_ + reach, group_count_ - 1)};
  }

  /// Sets `corners_`, and returns the column of that site, or -1 if none is within the limit.
  __device__ int find_reference(Cost limit) {
    const int x = left_ + side / 2;
    const int y = top_ + side / 2;
    // A rough cost above an index.
    constexpr std::uint32_t indices = 1023;
    const auto key_of = [&](const BandColumn& column, int offset, int index) {
      const Cost cost = height(column, y) + squared(offset);
      return cost >= Metric<Cost>::none() ? ~0U : (__float_as_uint(static_cast<float>(cost)) & ~indices) | index;
    };
    const auto best_group = [&](int first, int last) {
      std::uint32_t key = ~0U;
#pragma unroll 2
      for (int group = first + lane(); group <= last; group += 32)
        key = min(key, key_of(BandColumn::at(groups_ + group), abs(group - group_) * side + side / 2, group));
      return least_in_warp(key);
    };
    std::uint32_t key = 0;
    if (group_count_ > 0) {
      key = best_group(max(group_ - 16, 0), min(group_ + 15, group_count_ - 1));
      if (key > __float_as_uint(512.0F * 512)) {
        const auto [first, last] = groups_within(min(limit, __float2uint_ru(__uint_as_float(min(key, 0x4f00'0000U)))));
        key = min(key, best_group(first, last));
      }
      if (key == ~0U) return -1;
    }

    const int start = static_cast<int>(key & indices) * side;
    const int own = min(start + lane(), width_ - 1);
    const BandColumn column = BandColumn::at(columns_ + own);
    key = least_in_warp(key_of(column, own - x, own - start));
    if (key == ~0U) return -1;
    const int site_x = start + static_cast<int>(key & indices);
    const int site_y =
        __shfl_sync(whole_warp, column.up(y) <= column.down(y) ? y - column.up(y) : y + column.down(y), site_x - start);
#pragma unroll
    for (int k = 0; k < 4; ++k)
      corners_[k / 2][k % 2] =
          squared(top_ + k / 2 * (side - 1) - site_y) + squared(left_ + k % 2 * (side - 1) - site_x);
    worst_ = limit + 1;
    return site_x;
  }

  /// Whether `count` columns from `x` on, which `merged` stands for, may have a site that lowers a cost.
  [[nodiscard]] __device__ bool may_be_nearer(const BandColumn* merged, int x, int count) const {
    const BandColumn column = BandColumn::at(merged);
    const auto gap = [&](int from, int to) { return squared(max(max(x - to, from - (x + count - 1)), 0)); };
    bool nearer = false;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int edge = left_ + k % 2 * (side - 1);
      nearer |= height(column, top_ + k / 2 * (side - 1)) + gap(edge, edge) < corners_[k / 2][k % 2];
    }
    return nearer && gap(left_, left_ + side - 1) < worst_;
  }

  __device__ void open(int group) {
    const int x = group * side + lane();
    unsigned rest = __ballot_sync(whole_warp, x < width_ && may_be_nearer(columns_ + x, x, 1));
#pragma unroll 1
    while (rest != 0) {
      const int first = lowest(rest);
      const int last = 31 - __clz(static_cast<int>(rest));
      rest &= ~(1U << first | 1U << last);
      lower_by(group * side + first, group * side + last);
    }
  }

  /// Two columns at a time, since a minimum of three is one instruction.
  __device__ void lower_by(int a, int b) {
    const auto line_of = [&](int x) {
      const int offset = left_ - x;
      const Cost start = height(BandColumn::at(columns_ + x), top_ + lane()) + squared(offset) + lift;
      return [=](int i) { return start + 2 * i * offset; };
    };
    const auto first = line_of(a);
    const auto second = line_of(b);
#pragma unroll
    for (int i = 0; i < side; ++i) lifted_[i] = __vimin3_u32(lifted_[i], first(i), second(i));
  }

  /// Among dense sites each of the tile's own columns counts, but only for its neighbours. A square is a sum of odd
  /// numbers, so costs spread a pixel at a time, for 1, 3, 5, ... more.
  __device__ void spread_own_columns() {
#pragma unroll
    for (int i = 0; i < side; ++i)
      lifted_[i] = height(BandColumn::at(columns_ + min(left_ + i, width_ - 1)), top_ + lane());
#pragma unroll 1
    for (int step = 1; step < side; ++step) {
      const Cost more = 2 * step - 1;
      Cost before = lifted_[0];
      Cost worst = 0;
#pragma unroll
      for (int i = 0; i < side; ++i) {
        const Cost beside = min(std::exchange(before, lifted_[i]), lifted_[min(i + 1, side - 1)]);
        lifted_[i] = __viaddmin_u32(beside, more, lifted_[i]);
        worst = max(worst, lifted_[i]);
      }
      if (__all_sync(whole_warp, worst <= squared(step + 1))) break;
    }
#pragma unroll
    for (int i = 0; i < side; ++i) lifted_[i] += lift - squared(i);
  }

  const BandColumn* columns_;
  const BandColumn* groups_;
  int width_;
  int group_count_;
  int group_;
  int left_;
  int top_;
  Cost corners_[2][2];  ///< The reference site's costs, by row and column.
  Cost worst_;          ///< No cost that matters is higher.
  Cost lifted_[side];
};

/// Calls `write(address, cost)` for this thread's column of the warp's pixels in `view`, which is the region's.
template <int Unrolled, class Write>
__device__ void for_each_cost(const Rect& region, Part part, const Cost (*costs)[side + 1], Place corner,
                              const View& view, int sample_bytes, Write write) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const auto x = static_cast<int>(corner.x - region.x) + lane;
  if (x < 0 || x >= region.width) return;
  const auto first = static_cast<int>(corner.y - region.y);
  const int begin = max(-first, 0);
  const int end = min(static_cast<int>(region.height) - first, band_height);
  std::byte* out = row_of<std::byte>(view, first + begin, corner.item) + x * sample_bytes;
#pragma unroll Unrolled
  for (int y = begin; y < end; ++y, out += view.row_stride) {
    if (const Cost cost = costs[y][lane]; cost != 0 || part == Part::whole) write(out, cost);
  }
}

/// Gives what `DistanceMap::write` would. The usual request is `Plain`: f32 distances alone.
template <bool Plain>
__device__ void write_costs(const DistanceMap& job, Part part, Cost max_cost, const Cost (*costs)[side + 1],
                            Place corner) {
  const double unit = job.spacing.x * job.spacing.x;
  if constexpr (Plain) {
    const auto write = [&](auto distance_of) {
      for_each_cost<4>(job.region, part, costs, corner, job.distance, 4, [&](std::byte* out, Cost cost) {
        const float distance = distance_of(cost);
        *reinterpret_cast<float*>(out) = part == Part::inside ? -distance : distance;
      });
    };
    const auto slowly = [&](Cost cost) {
      return cost > max_cost ? HUGE_VALF : static_cast<float>(length_of(cost, unit));
    };
    if (unit != 1) return write(slowly);
    const Cost most_usual = min(max_cost, (1U << 24) - 1);
    write([&](Cost cost) {
      const float root = root_of(static_cast<float>(cost));
      return cost <= most_usual ? root : slowly(cost);
    });
  } else {
    const auto write = [&](const View& view, auto value_of) {
      if (view.empty()) return;
      for_each_cost<1>(job.region, part, costs, corner, view, bytes_of(view.type), [&](std::byte* out, Cost cost) {
        const double value = cost > max_cost ? HUGE_VAL : value_of(cost);
        SampleBlock<1, 1>{view.type, out, 0, 0}.store<double>({part == Part::inside ? -value : value}, job.rounding);
      });
    };
    write(job.distance, [&](Cost cost) { return length_of(cost, unit); });
    write(job.squared, [&](Cost cost) { return cost * unit; });
  }
}

template <bool Plain>
__global__ __launch_bounds__(32 * block_warps, 6) void fill_tiles(const __grid_constant__ Columns columns,
                                                                  const __grid_constant__ DistanceMap job,
                                                                  const __grid_constant__ Cover cover, Part part,
                                                                  Cost max_cost, std::int64_t first_item) {
  __shared__ Cost results[block_warps][side][side + 1];
  auto* tile = results[threadIdx.x / 32];
  const int band = cover.first_band + static_cast<int>(blockIdx.y);
  const int group = cover.first_group + static_cast<int>(blockIdx.x * block_warps + threadIdx.x / 32);
  const std::int64_t item = first_item + blockIdx.z;
  if (group >= cover.first_group + cover.groups) return;
  TileCosts(columns, item, band, group).find(max_cost, tile[threadIdx.x % 32]);
  __syncwarp();
  write_costs<Plain>(job, part, max_cost, tile, {group * side, band * side, item});
}

}  // namespace

bool distance_in_tiles(const DistanceMap& job, Call& call) {
  const Columns columns = make_columns(job, call);
  const Cover cover(job.region);
  const double reach = job.max_distance / job.spacing.x;
  auto max_cost = static_cast<Cost>(std::min(reach * reach + 1, 0x1p31 - 1));
  while (std::sqrt(max_cost * (job.spacing.x * job.spacing.x)) > job.max_distance) --max_cost;
  const bool plain = job.squared.empty() && job.distance.type == Type::f32;
  for_each_part(columns, job, call, [&](Part part) {
    constexpr std::int64_t most = 65'535;
    for (std::int64_t item = 0; item < columns.batch; item += most) {
      const dim3 blocks(ceil_div(cover.groups, block_warps), cover.bands, std::min(columns.batch - item, most));
      launch(call, plain ? fill_tiles<true> : fill_tiles<false>, {blocks, 32 * block_warps}, columns, job, cover, part,
             max_cost, item);
    }
  });
  return true;
}

}  // namespace tamis::detail::gpu
