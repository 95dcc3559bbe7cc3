// Arithmetic on single samples, before the result is rounded to its type.
#pragma once

#include <optional>

#include "reference/samples.hpp"

namespace tamis::reference {

inline Real subtract(Real a, Type a_type, Real b, Type b_type) {
  return is_float(a_type) || is_float(b_type) ? static_cast<double>(a) - static_cast<double>(b) : a - b;
}

inline Real scale(Real sample, double factor, double offset) {
  return factor == 1 && offset == 0 ? sample : static_cast<double>(sample) * factor + offset;
}

inline Real where(Real condition, const std::optional<Range>& range, Real if_true, Real if_false) {
  return (range ? range->low <= condition && condition <= range->high : condition != 0) ? if_true : if_false;
}

}  // namespace tamis::reference
