// The GPU's tiles for ridges. No other values have been timed.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

/// With the frame around it, this is just under two blocks of pixels for each thread.
inline constexpr TileSize ridge_tile{128, 28, 256};
/// For an image that is no taller.
inline constexpr TileSize flat_ridge_tile{496, 4, 256};

}  // namespace tamis::detail::gpu
