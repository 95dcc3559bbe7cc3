// The nearest target in each pixel's column, for short rows that lie end to end.
#pragma once

#include <cstdint>
#include <string_view>

namespace tamis::detail::cpu {

/// The most columns, and the most pixels, that a piece has.
inline constexpr int widest_narrow = 64;
inline constexpr std::int64_t longest_piece = 2048;

/// A gap of this or more stands for none.
inline constexpr std::uint32_t no_gap = 1U << 31;

/// The gaps along a column, from the pixels just outside a piece to the nearest targets further out.
struct Beyond {
  std::uint32_t before = no_gap;
  std::uint32_t after = no_gap;
};

/// Part of an image, with `beyond` for each column; one whole image; or several of `height` rows, with `row_of` for
/// each pixel. That and the marks are read to the end of a vector.
struct Piece {
  std::string_view marks;
  int width;
  const Beyond* beyond = nullptr;
  const std::uint32_t* row_of = nullptr;
  std::uint32_t height = 0;
};

/// The rows from each pixel down to the nearest in its column whose mark is `target`, or INT32_MIN. The earlier wins a
/// tie. `drops` has room for the longest piece.
void find_drops(const Piece& piece, char target, std::int32_t* drops);

}  // namespace tamis::detail::cpu
