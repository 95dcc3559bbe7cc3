// Squared distances along one row, where the sites are near.
#pragma once

#include "ops/distance/cpu/columns.hpp"

namespace tamis::detail::cpu {

/// The furthest that a search looks. Two squares of it fit 16 bits.
inline constexpr int search_reach = 176;

/// The square of each column's gap from the band's row `row` to its nearest site, or of `search_reach` if that is less.
void square_gaps(const Columns::Band& band, int row, std::uint16_t* squares, std::int64_t count);

/// Looks ever further to either side of each column until no nearer site can lie beyond, or as far as `limit`.
/// Returns false if that would take it past `search_reach`.
bool search_row(const std::uint16_t* gaps, int limit, std::int32_t* squares, std::int64_t count);

/// In place, from squares to f32 roots of the same sign. A square above `largest` gives an infinity.
void take_roots(std::int32_t* squares, std::int32_t largest, std::int64_t count);

/// From squares to doubles of the same sign: their roots, or themselves. It overruns neither row.
void widen_squares(const std::int32_t* squares, std::int32_t largest, bool root, double* out, std::int64_t count);

}  // namespace tamis::detail::cpu
