// The columns that may hold the nearest sites of 32x32 pixels.
//
// A warp first finds a site that is near their middle. Another site is nearer than that one to some of the pixels only
// if it is to one of the four corners, which few are. The lanes test 32 groups of columns for that at a time, and then
// the columns of each group that passes. For those that are left, each lane lowers the costs of one row.
#pragma once

#include "cuda/warp.cuh"
#include "ops/distance/cuda/search.cuh"
#include "ops/distance/tuning.hpp"

namespace tamis::detail::gpu {

inline constexpr int tile_side = band_height;
static_assert(tile_side == group_width);

/// A warp's tile, in a grid from `for_each_grid`.
struct TilePlace {
  __device__ TilePlace(const Columns& all, const Cover& cover, std::int64_t first_item)
      : item(first_item + blockIdx.z),
        group(cover.first_group + static_cast<int>(blockIdx.x * distance_tuning::block_warps + threadIdx.x / 32)),
        left(group * tile_side),
        top((cover.first_band + static_cast<int>(blockIdx.y)) * tile_side),
        columns(all.band(item, top / tile_side)),
        groups(all.band_groups(item, top / tile_side)),
        width(all.width),
        group_count(all.group_count),
        exists(group < cover.first_group + cover.groups) {}

  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }
  /// The rows from this lane's to the nearest site in column `x`.
  [[nodiscard]] __device__ std::uint32_t rows_to_site(int x) const {
    return BandColumn::at(columns + x).nearest(top + lane());
  }

  std::int64_t item;
  int group;
  int left;
  int top;
  const BandColumn* columns;
  const BandColumn* groups;
  int width;
  int group_count;
  bool exists;
};

/// Calls `launch_on(grid, part, first_item)` for each search that the job needs, once its columns are found.
template <class Launch>
void for_each_grid(const Columns& columns, const DistanceMap& job, const Call& call, Launch launch_on) {
  using distance_tuning::block_warps;
  constexpr std::int64_t most = 65'535;
  const Cover cover(job.region);
  for_each_part(columns, job, call, [&](Part part) {
    for (std::int64_t item = 0; item < columns.batch; item += most) {
      const dim3 blocks(ceil_div(cover.groups, block_warps), cover.bands, std::min(columns.batch - item, most));
      launch_on(Grid{blocks, 32 * block_warps}, part, item);
    }
  });
}

/// `Cost` is 32 bits unsigned, or a float that errs toward keeping a column. A lane's `Row` has these members:
///   begin()         returns whether it has taken in the tile's own columns by itself
///   lower_by(a, b)  takes in two columns
///   worst()         no cost so far is greater
template <class Cost>
class TileSearch {
 public:
  __device__ TileSearch(const TilePlace& tile, Metric<Cost> metric) : tile_(tile), metric_(metric) {}

  /// It may leave out sites beyond `limit`. False, with the row untouched, if that is all of them.
  template <class Row>
  __device__ bool run(Cost limit, Row& row) {
    const int reference = find_reference(limit);
    if (reference < 0) return false;
    if (!row.begin()) open(tile_.group, row);
    row.lower_by(reference, reference);

    worst_ = min(worst_, with_slack(bits_as<Cost>(greatest_in_warp(bits_as<std::uint32_t>(Cost{row.worst()})))));
    const auto [first, last] = groups_within(worst_);
#pragma unroll 1
    for (int start = first; start <= last; start += 32) {
      const int group = start + lane();
      const bool passes =
          group <= last && group != tile_.group && may_be_nearer(tile_.groups + group, group * side, side);
#pragma unroll 1
      for (unsigned rest = __ballot_sync(whole_warp, passes); rest != 0; rest &= rest - 1)
        open(start + lowest(rest), row);
    }
    return true;
  }

 private:
  static constexpr int side = tile_side;

  static __device__ int lane() { return TilePlace::lane(); }
  static __device__ int lowest(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }
  static __device__ Cost squared(int offset) { return Metric<Cost>::across(offset); }
  static __device__ Cost with_slack(Cost cost) { return std::is_integral_v<Cost> ? cost : cost * Cost(1 + 0x1p-20); }
  [[nodiscard]] __device__ Cost height(const BandColumn& column, int y) const {
    return metric_.down(column.nearest(y));
  }

  /// The first and last group that may have a site at less than that cost from a pixel.
  [[nodiscard]] __device__ int2 groups_within(float cost) const {
    const int reach = static_cast<int>(__fsqrt_ru(fminf(cost, 0x1p31F))) / side + 2;
    return {max(tile_.group - reach, 0), min(tile_.group + reach, tile_.group_count - 1)};
  }

  /// Sets `corners_`, and returns the column of that site, or -1 if none is within the limit.
  __device__ int find_reference(Cost limit) {
    const int x = tile_.left + side / 2;
    const int y = tile_.top + side / 2;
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
        key = min(key, key_of(BandColumn::at(tile_.groups + group), abs(group - tile_.group) * side + side / 2, group));
      return least_in_warp(key);
    };
    std::uint32_t key = 0;
    if (tile_.group_count > 0) {
      key = best_group(max(tile_.group - 16, 0), min(tile_.group + 15, tile_.group_count - 1));
      if (key > __float_as_uint(512.0F * 512)) {
        const auto [first, last] = groups_within(fminf(limit, __uint_as_float(min(key, 0x4f00'0000U))));
        key = min(key, best_group(first, last));
      }
      if (key == ~0U) return -1;
    }

    const int start = static_cast<int>(key & indices) * side;
    const int own = min(start + lane(), tile_.width - 1);
    const BandColumn column = BandColumn::at(tile_.columns + own);
    key = least_in_warp(key_of(column, own - x, own - start));
    if (key == ~0U) return -1;
    const int site_x = start + static_cast<int>(key & indices);
    const int site_y = __shfl_sync(whole_warp, column.row_of_nearest(y), site_x - start);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      corners_[k / 2][k % 2] = with_slack(metric_.down(abs(tile_.top + k / 2 * (side - 1) - site_y)) +
                                          squared(tile_.left + k % 2 * (side - 1) - site_x));
    }
    worst_ = with_slack(limit + 1);
    return site_x;
  }

  /// Whether `count` columns from `x` on, which `merged` stands for, may have a site that lowers a cost.
  [[nodiscard]] __device__ bool may_be_nearer(const BandColumn* merged, int x, int count) const {
    const BandColumn column = BandColumn::at(merged);
    const auto gap = [&](int from, int to) { return squared(max(max(x - to, from - (x + count - 1)), 0)); };
    bool nearer = false;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int edge = tile_.left + k % 2 * (side - 1);
      nearer |= height(column, tile_.top + k / 2 * (side - 1)) + gap(edge, edge) < corners_[k / 2][k % 2];
    }
    return nearer && gap(tile_.left, tile_.left + side - 1) < worst_;
  }

  /// Two columns at a time, since a minimum of three may be one instruction.
  template <class Row>
  __device__ void open(int group, Row& row) const {
    const int x = group * side + lane();
    unsigned rest = __ballot_sync(whole_warp, x < tile_.width && may_be_nearer(tile_.columns + x, x, 1));
#pragma unroll 1
    while (rest != 0) {
      const int first = lowest(rest);
      const int last = 31 - __clz(static_cast<int>(rest));
      rest &= ~(1U << first | 1U << last);
      row.lower_by(group * side + first, group * side + last);
    }
  }

  const TilePlace& tile_;
  Metric<Cost> metric_;
  Cost corners_[2][2];  ///< The reference site's costs, by row and column.
  Cost worst_;          ///< No cost that matters is higher.
};

}  // namespace tamis::detail::gpu
