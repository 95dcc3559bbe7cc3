// Counts the samples in a range.
#pragma once

#include "core/method.hpp"

namespace tamis::detail {

/// counts(channel, item) = how many samples lie in the range. src may be empty; the counts are not.
struct RangeCount {
  ConstView src;
  View counts;
  Range range;
};

template <>
Methods<RangeCount> cpu_methods();
template <>
Methods<RangeCount> cuda_methods();

}  // namespace tamis::detail
