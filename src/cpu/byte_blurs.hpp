// Strips for blurs of the bytes present. Plain ones stay in 16-bit lanes, which the floats of strip_sums.hpp are far
// from.
#pragma once

#include "cpu/strip_sums.hpp"

namespace tamis::detail::cpu {

/// Null unless the sums are a separable blur of u8 that one of these kernels takes.
SumStrip byte_blur_for(const WeightedSums& sums);

}  // namespace tamis::detail::cpu
