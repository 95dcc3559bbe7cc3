// Squared distances along one row, where the sites are near.
#pragma once

#include "ops/distance/cpu/columns.hpp"
#include "ops/distance/cpu/drops.hpp"

namespace tamis::detail::cpu {

/// The furthest that a search looks. Two squares of it fit 16 bits.
inline constexpr int search_reach = 176;

/// The square of each column's gap from the band's row `row` to its nearest site, or of `search_reach` if that is less.
void square_gaps(const Columns::Band& band, int row, std::uint16_t* squares, std::int64_t count);

/// Looks ever further to either side of each column until no nearer site can lie beyond, or as far as `limit`.
/// Returns false if that would take it past `search_reach`.
bool search_row(const std::uint16_t* gaps, int limit, std::int32_t* squares, std::int64_t count);

struct Site {
  std::int32_t x;
  std::int32_t y;
};

/// A tag orders sites by their squared distance, and then from left to right. Below the square it has the step along
/// the row, plus 256, and then a bit that is set if the site is below the row.
inline constexpr int tag_shift = 10;
inline constexpr std::int32_t far_tag = search_reach * search_reach << tag_shift | 256 << 1;

/// These two are as `square_gaps` and `search_row`, but also find the sites. `first` is the pixel of the first column.
/// The search also gives up where the envelope would be quicker.
void tag_gaps(const Columns::Band& band, int row, std::int32_t* tags, std::int64_t count);
bool search_tagged(const std::int32_t* gaps, int limit, Site first, std::int32_t* squares, Site* sites,
                   std::int64_t count);

/// And these two for rows and columns that are each their own `spacing` apart. A column with no site has +Inf.
void scale_gaps(const Columns::Band& band, int row, double spacing, double* squares, std::int64_t count);
bool search_scaled(const double* gaps, double spacing, int limit, double* squares, std::int64_t count);

/// Stands for a pixel with no site.
template <class Square>
inline constexpr Square no_square = INT32_MAX;
template <>
inline constexpr double no_square<double> = HUGE_VAL;

/// The squared heights of `find_drops`'s results, for rows that are `spacing` apart. It runs to the end of a vector.
template <class Square>
void square_drops(const std::int32_t* drops, double spacing, Square* heights, std::int64_t count);

/// For rows of `width` that lie end to end, and the squared `heights` from each pixel to a site in its column: the
/// squared distances to the nearest sites and, unless it is null, the columns `across` to them. It reads
/// `widest_narrow` before the heights and twice that after them, and overruns the others by `widest_narrow`.
template <class Square>
void search_rows(const Square* heights, int width, double spacing, Square* squares, Square* across, std::int64_t count);

/// In place, from squares of `int32_t` or double to the f32 roots of square x `unit`, with their signs. A square above
/// `largest` gives an infinity.
template <class Square>
void take_roots(Square* squares, Square largest, double unit, std::int64_t count);

/// The same for a unit of 1, with the roots rounded to whole numbers.
void take_whole_roots(std::int32_t* squares, std::int32_t largest, Rounding rounding, std::int64_t count);

/// The same to doubles: the roots, or the products themselves. It overruns neither row.
template <class Square>
void widen_squares(const Square* squares, Square largest, double unit, bool root, double* out, std::int64_t count);

}  // namespace tamis::detail::cpu
