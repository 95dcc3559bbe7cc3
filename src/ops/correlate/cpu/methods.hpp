// The CPU's methods for correlation. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "ops/correlate/op.hpp"

namespace tamis::detail::cpu {

/// No sum of integer samples, partial or whole, is larger in magnitude.
double largest_sum(const Correlation& job);

bool correlate_taps(const Correlation& job, Call& call);
bool correlate_general(const Correlation& job, Call& call);

}  // namespace tamis::detail::cpu
