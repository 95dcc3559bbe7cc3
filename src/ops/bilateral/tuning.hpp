// The GPU's tiles for the bilateral filter.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

/// No other values have been timed.
inline constexpr TileSize bilateral_tile{128, 32, 256};

/// These are from an H200. On smaller images, too many of a block's threads would be idle.
inline constexpr TileSize bilateral_tile_of_many_planes{32, 16, 128};
inline constexpr std::int64_t least_side_for_many_planes = 16;

}  // namespace tamis::detail::gpu
