// The method `long`: exact sums that doubles may not hold, for integers of 32 or 64 bits and any whole weights.
#pragma once

#include "core/call.hpp"
#include "core/cells.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::gpu {

inline bool long_sums_take(const Stencil& stencil) {
  return is_long_integer(stencil.src.type) && stencil.window.area() < 1 << 16;
}

/// The weights are i32, one for each cell of the window. False, with nothing done, if a tile has no room.
bool sum_in_longs(const Stencil& stencil, const Cells& weights, std::int64_t divisor, Call& call);

}  // namespace tamis::detail::gpu
