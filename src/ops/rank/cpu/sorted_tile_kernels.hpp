// The search for a rank in a tile whose samples have been sorted.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/rank/op.hpp"

namespace tamis::detail::cpu {

/// Sorted samples are taken in groups of this many, a bit for each.
inline constexpr int group_size = 64;

/// One channel of a padded tile. Every array may be overrun.
struct SortedTile {
  Size outputs;
  std::int64_t pitch;          ///< The padded width.
  const std::int16_t* groups;  ///< For each pixel, its place in ascending order over `group_size`.
  const std::int16_t* x;       ///< For each place, its pixel. The last group is filled up with ones far away.
  const std::int16_t* y;
};

/// A window's cells as offsets in a padded tile.
struct WindowCells {
  Size size;
  Cells mask;
  std::vector<std::int32_t> all;
  std::vector<std::int32_t> entering;  ///< On a step down, from the new position. As many leave, from the old one.
  std::vector<std::int32_t> leaving;
};

/// For each output, row by row, the place of the sample that has its rank in its window.
void find_places(const SortedTile& tile, const WindowCells& window, TileRanks ranks, std::int32_t* places);

}  // namespace tamis::detail::cpu
