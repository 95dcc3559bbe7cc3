// The GPU's method for a threshold at the mean of 3x3 or 5x5 bytes; see cuda/vector_strip.hpp.
#pragma once

#include "ops/moments/op.hpp"

namespace tamis::detail::gpu {

Fit fit_vectors(const Moments& job, const Call& call);
bool threshold_in_vectors(const Moments& job, Call& call);

}  // namespace tamis::detail::gpu
