// Small windows in one pass: a kernel reads a few rows where they lie in src, and writes its results straight to dst,
// so its arithmetic overlaps the waits for memory. Only the two ends of each row, which need the border, are staged.
// Small images are all ends, so several are staged side by side.
#pragma once

#include <functional>

#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {

inline constexpr int strip_height = 4;
inline constexpr int most_strip_side = 9;
/// For a kernel that takes the columns first: the longest side, and the most bytes of lanes beside a row of results.
inline constexpr int most_separable_strip_side = 33;
inline constexpr std::int64_t most_strip_halo_bytes = 512;
/// The most that a kernel writes of a row at a time.
inline constexpr std::int64_t strip_block_bytes = 256;

/// `strip_height` rows of results. A kernel must not overrun them, nor the rows that their windows cover.
struct Strip {
  const std::byte* const* in;  ///< Padded rows, as a `RowReader` has them.
  std::byte* const* out;
  int covered;         ///< How many rows `in` has.
  std::int64_t count;  ///< The results in a row. They fill whole cache lines, and at least one block.
  LineStore store;
};

inline bool fits_strips(const Stencil& stencil, int most_side = most_strip_side) {
  const auto [width, height] = stencil.window;
  return has_simd() && height >= strip_height - 1 && std::max(width, height) <= most_side;
}

/// In a smaller image, too much of a strip would be thrown away or be border.
inline bool fills_strips(const Stencil& stencil) {
  return stencil.dst.size.height >= strip_height - 1 && stencil.dst.size.width >= stencil.window.width;
}

inline bool strips_go_side_by_side(const View& dst) {
  return dst.batch > 1 && dst.size.height <= tuning::most_height_side_by_side &&
         2 * dst.row_bytes() <= tuning::side_by_side_row_bytes;
}

/// Covers dst with strips of the stencil's `result` type. `cycles` is a guess at one sample's. Returns false if there
/// is no room.
bool for_each_strip(const Call& call, const Stencil& stencil, double cycles,
                    const std::function<void(const Strip&)>& kernel);

}  // namespace tamis::detail::cpu
