// What the methods that work across SIMD lanes share: a tile's rows in bands, NaNs and means.
// f32 goes through as integers of the same order.
#pragma once

#include <functional>
#include <vector>

#include "cpu/parallel.hpp"
#include "filters/median/median.hpp"

namespace tamis::detail::cpu {

inline bool lanes_take(Type type) { return is_tuned(type) || type == Type::i32; }
inline Type lanes_for(Type type) { return type == Type::f32 ? Type::i32 : type; }

std::vector<Point> set_cells(const Ranking& job);

/// From the padded rows that a band's windows cover, writes `bytes` of each of its rows. `out` has the rows of the low
/// rank and then those of the high one, which are unused if the ranks are equal. It may overrun every row.
using SelectBand = std::function<void(const std::byte* const* in, std::byte* const* out, std::int64_t bytes)>;

void select_in_bands(const Ranking& job, const Tile& tile, int band_height, const SelectBand& select);

}  // namespace tamis::detail::cpu
