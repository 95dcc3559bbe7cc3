// What the methods that work across SIMD lanes share: a tile's rows in bands, NaNs and means.
// Samples go through them as keys.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "cpu/buffer.hpp"
#include "cpu/keys.hpp"
#include "cpu/parallel.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail::cpu {

std::vector<Point> set_cells(const Ranking& job);

/// Points the first of `starts` at each cell of the window that lies on `rows`, whose pixels are `pixel` bytes apart.
inline void point_at_cells(const std::vector<Point>& cells, const std::byte* const* rows, std::int64_t pixel,
                           std::vector<const std::byte*>& starts) {
  std::ranges::transform(cells, starts.begin(), [=](Point cell) { return rows[cell.y] + cell.x * pixel; });
}

/// A row of the least key, and one of the greatest.
Rows extreme_keys(Type lanes, std::int64_t count);

/// From the padded rows that the windows of the band at `y` cover, writes `bytes` of each of its rows. `out` has the
/// rows of the low rank and then those of the high one, which are unused if the ranks are equal. It may overrun every
/// row.
using SelectBand =
    std::function<void(std::int64_t y, const std::byte* const* in, std::byte* const* out, std::int64_t bytes)>;

/// Each result is the mean of two ranks if the job asks for that, or if `always_two`.
void select_in_bands(const Ranking& job, const ThreadTile& tile, int band_height, const SelectBand& select,
                     bool always_two = false);

}  // namespace tamis::detail::cpu
