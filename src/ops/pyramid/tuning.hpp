// The GPU's tiles for pyramids, in pixels of src. No other sizes have been timed.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

inline constexpr TileSize down_tile_of_bytes{256, 64, 256};
inline constexpr TileSize down_tile{128, 32, 128};
/// A smaller image leaves so much of a tile idle that the other methods are sooner.
inline constexpr int least_area_for_tiles = 1600;
inline constexpr int least_side_for_tiles = 8;
/// Going up, the most rows of src that a thread walks, and the threads that a multiprocessor should have first.
inline constexpr int most_rising_rows = 8;
inline constexpr int least_rising_threads = 2048;
/// With shorter rows of dst, too few threads are side by side in memory.
inline constexpr int least_rising_samples = 8;

}  // namespace tamis::detail::gpu
