// The second half of the distance transform: for a pixel, the column whose nearest site is nearest of all.
#pragma once

#include "ops/distance/cuda/columns.cuh"

namespace tamis::detail::gpu {

/// Squared distances, in units of the spacing along a row. `Cost` is the narrowest type that holds them exactly: 32 or
/// 64 bits unsigned, or double if the spacings differ. A float is for rough work.
template <class Cost>
struct Metric {
  Cost row_ratio;  ///< The square of the spacing down a column.

  /// No real cost is as large, and any offset along a row may still be added to it.
  static __device__ Cost none() {
    if constexpr (std::is_floating_point_v<Cost>)
      return HUGE_VAL;
    else
      return Cost{1} << (8 * sizeof(Cost) - 1);
  }

  static __device__ Cost across(int offset) {
    if constexpr (std::is_same_v<Cost, std::uint32_t>)
      return offset * offset;
    else if constexpr (std::is_integral_v<Cost>)
      return std::int64_t{offset} * offset;
    else
      return static_cast<Cost>(offset) * static_cast<Cost>(offset);
  }

  [[nodiscard]] __device__ Cost down(std::uint32_t rows) const {
    if constexpr (std::is_same_v<Cost, std::uint32_t>)
      return min(rows, 46'341U) * min(rows, 46'341U);  // Just over the root of 2^31.
    else if (rows >> 31 != 0)
      return none();
    else if constexpr (std::is_integral_v<Cost>)
      return Cost{rows} * rows;
    else
      return across(static_cast<int>(rows)) * row_ratio;
  }
};

/// One row's view of its band's columns. A warp's threads are the band's rows, so they mostly read the same column.
template <class Cost>
class RowSearch {
 public:
  __device__ RowSearch(const Columns& columns, std::int64_t item, int y, Metric<Cost> metric)
      : columns_(columns.band(item, y / band_height)),
        groups_(columns.band_groups(item, y / band_height)),
        y_(y),
        metric_(metric) {}

  /// The column in [low, high] nearest to `x` if it costs less than `best`, which it then lowers; else -1. The range
  /// is whole groups, or is known to hold a nearest of all.
  [[nodiscard]] __device__ int nearest(int x, int low, int high, Cost& best) const {
    int found = -1;
    const auto consider = [&](int column) {
      const Cost cost = height_of(columns_ + column) + Metric<Cost>::across(column - x);
      if (cost < best) best = cost, found = column;
    };
    // Among many sites a look to either side settles it.
    const int start = min(max(x, low), high);
    consider(start);
    for (int offset = 1; offset <= glance; ++offset) {
      if (Metric<Cost>::across(offset) >= best || (offset > start - low && offset > high - start)) return found;
      consider(start - min(offset, start - low));
      consider(start + min(offset, high - start));
    }

    // Each group has a site no farther than its far corner, which bounds the answer; then only the groups whose near
    // corner is within that bound need opening.
    consider(low);
    consider(high);
    Cost bound = best;
    const auto near_side = [&](int group) {
      return Metric<Cost>::across(max(max(group * group_width - x, x - group * group_width - (group_width - 1)), 0));
    };
    const auto far_side = [&](int group) {
      return Metric<Cost>::across(max(group * group_width - x + (group_width - 1), x - group * group_width));
    };
    int first = start / group_width;
    int last = first;
    const auto tighten = [&](int group) { bound = min(bound, height_of(groups_ + group) + far_side(group)); };
    tighten(first);
    for (bool growing = true; growing;) {
      const bool left = first > low / group_width && near_side(first - 1) <= bound;
      const bool right = last < high / group_width && near_side(last + 1) <= bound;
      tighten(first -= left ? 1 : 0);
      tighten(last += right ? 1 : 0);
      growing = left || right;
    }
    for (int group = first; group <= last; ++group) {
      const Cost least = height_of(groups_ + group) + near_side(group);
      if (least > bound || least >= best) continue;
      for_each_column(group, low, high, consider);
    }
    return found;
  }

  /// The least costs, and their columns, of `Count` pixels `Step` apart from `x` on, among the columns [low, high].
  template <int Count, int Step>
  __device__ void scan(int x, int low, int high, Cost (&best)[Count], int (&found)[Count]) const {
    // Pixel i costs height + (offset + i Step)^2. Its own (i Step)^2 is the same for every column, and is left out
    // until the end; `lift` keeps the rest from going below zero meanwhile.
    constexpr int lift = std::is_integral_v<Cost> ? Count * Step * Count * Step : 0;
    const auto cost_of = [&](Cost height, int offset, int i) -> Cost {
      if constexpr (lift == 0)
        return height + Metric<Cost>::across(offset + i * Step);
      else
        return height + lift + Metric<Cost>::across(offset) + static_cast<Cost>(offset) * (2 * i * Step);
    };
    const auto consider = [&](int column) {
      const Cost height = height_of(columns_ + column);
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const Cost cost = cost_of(height, x - column, i);
        if (cost < best[i]) found[i] = column;
        best[i] = min(best[i], cost);
      }
    };
#pragma unroll
    for (int i = 0; i < Count; ++i) best[i] = cost_of(Metric<Cost>::none(), -i * Step, i), found[i] = low;

    if (high - low < 2 * group_width) {
#pragma unroll 1
      for (int column = low; column <= high; column += 2) consider(column), consider(min(column + 1, high));
    } else {
      // A long range is mostly the gap between two distant sites.
      consider(low);
      consider(high);
      for (int group = low / group_width; group <= high / group_width; ++group) {
        const int left = group * group_width;
        const Cost height = height_of(groups_ + group);
        bool promising = false;
#pragma unroll
        for (int i = 0; i < Count; ++i)
          promising |= cost_of(height, x - min(max(x + i * Step, left), left + (group_width - 1)), i) < best[i];
        if (promising) for_each_column(group, low, high, consider);
      }
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) best[i] -= lift == 0 ? 0 : lift - i * Step * i * Step;
  }

 private:
  static constexpr int glance = 16;

  /// The group's columns within [low, high], eight at a time so that their loads overlap. Some may come twice.
  template <class Visit>
  static __device__ void for_each_column(int group, int low, int high, Visit visit) {
    const int last = min(group * group_width + (group_width - 1), high);
#pragma unroll 1
    for (int left = last - max(group * group_width, low); left >= 0; left -= 8) {
#pragma unroll
      for (int i = 0; i < 8; ++i) visit(last - max(left - i, 0));
    }
  }

  [[nodiscard]] __device__ Cost height_of(const BandColumn* address) const {
    return metric_.down(BandColumn::at(address).nearest(y_));
  }

  const BandColumn* columns_;
  const BandColumn* groups_;
  std::uint32_t y_;
  Metric<Cost> metric_;
};

}  // namespace tamis::detail::gpu
