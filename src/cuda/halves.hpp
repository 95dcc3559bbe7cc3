// Exact sums of 64-bit integers, which no lane holds, from the sums of their low and of their high halves.
#pragma once

#include <functional>

#include "core/call.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// `sum(half)` runs the job, with no divisor, on a stencil from 32-bit samples to i64, which must hold its sums.
void sum_by_halves(Call& call, const Stencil& stencil, std::int64_t divisor,
                   const std::function<void(const Stencil& half)>& sum);

}  // namespace tamis::detail::gpu
