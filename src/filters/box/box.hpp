#pragma once

#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// dst(p) = the sum of the window, over the divisor: its area for a mean, else 1.
struct BoxSum {
  Stencil stencil;
  std::int64_t divisor;
  Rounding rounding;
};

template <>
Methods<BoxSum> cpu_methods();
template <>
Methods<BoxSum> cuda_methods();

}  // namespace tamis::detail
