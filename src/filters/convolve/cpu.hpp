#pragma once

#include "filters/convolve/convolve.hpp"

namespace tamis::detail::cpu {

/// No sum of integer samples, partial or whole, is larger in magnitude.
double largest_sum(const Correlation& job);

Fit taps_fit(const Correlation& job, const Call& call);
void taps(const Correlation& job, Call& call);

}  // namespace tamis::detail::cpu
