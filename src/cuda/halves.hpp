// Exact sums of 64-bit integers, which no lane holds, from the sums of their low and of their high halves.
#pragma once

#include <functional>

#include "core/call.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// `sum(half)` runs the job, with no divisor, on a stencil from 32-bit samples. The magnitudes of the weights add up to
/// `magnitude`, which is below 2^31. Only a box reaches beyond 2^20, where doubles no longer hold the sums.
void sum_by_halves(Call& call, const Stencil& stencil, double magnitude, std::int64_t divisor,
                   const std::function<void(const Stencil& half)>& sum);

}  // namespace tamis::detail::gpu
