// Samples as numbers, and the rule that turns a number back into a sample.
#pragma once

#include <cstddef>

#include "tamis/types.hpp"

namespace tamis::reference {

/// Holds every sample of every type exactly.
using Real = long double;

Real load(Type type, const std::byte* sample);

/// `value` is one that `type` holds.
void store(Type type, std::byte* sample, Real value);

/// The ends of a type's range: the infinities for floats.
Real lowest(Type type);
Real highest(Type type);

/// The sample that `value` becomes.
Real to_sample(Type type, Real value, Rounding rounding = Rounding::nearest_even);

/// A result before it becomes a sample: the true value, and how far from that a filter may be.
struct Estimate {
  Real value = 0;
  Real error = 0;
};

/// The samples that are right for one output: a closed interval, or NaN.
struct Expected {
  Real low = 0;
  Real high = 0;
  bool signed_zero = false;  ///< Whether -0 and +0 differ.

  static Expected exactly(Real sample) { return {sample, sample, true}; }
  /// Whatever a number within `error` of `value` becomes.
  static Expected around(Real value, Real error, Type type, Rounding rounding);

  static Expected around(Estimate estimate, Type type, Rounding rounding) {
    return around(estimate.value, estimate.error, type, rounding);
  }

  [[nodiscard]] bool accepts(Real sample) const;
};

}  // namespace tamis::reference
