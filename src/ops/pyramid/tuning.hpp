// The GPU's tiles for pyramids, in pixels of src. No other sizes have been timed.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

inline constexpr TileSize down_tile_of_bytes{256, 64, 256};
inline constexpr TileSize down_tile{128, 32, 128};
inline constexpr TileSize up_tile{128, 16, 256};
/// A smaller image leaves so much of a tile idle that the other methods are sooner.
inline constexpr int least_area_for_tiles = 900;
inline constexpr int least_side_for_tiles = 8;
inline constexpr int least_width_for_up_tiles = 28;

}  // namespace tamis::detail::gpu
