// Chooses the narrowest arithmetic that keeps a correlation's promised accuracy.
#pragma once

#include "cpu/taps.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail::cpu {

/// A blur of integers with float weights, `with_narrow_result`. Any other job stays as it is.
Correlation narrowed(const Correlation& job);

Arithmetic arithmetic_for(const Correlation& job);
Division division_for(const Correlation& job, Arithmetic arithmetic);
WeightedSums weighted_sums(const Correlation& job, Arithmetic arithmetic, const Division& division);

/// The same for the samples present, whose lanes are floats or doubles unless they may go `in_pairs`.
PresentSums present_sums(const OfPresent<Correlation>& job, bool in_pairs);
WeightedSums weighted_sums(const Correlation& job, const PresentSums& present, int digits);

}  // namespace tamis::detail::cpu
