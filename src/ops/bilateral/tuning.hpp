// The GPU's tile for the bilateral filter. No other values have been timed.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

inline constexpr TileSize bilateral_tile{128, 32, 256};

}  // namespace tamis::detail::gpu
