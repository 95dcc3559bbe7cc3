// Sums and means over a rectangle.
#pragma once

#include <bit>

#include "core/absence.hpp"
#include "core/method.hpp"
#include "core/result_types.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// dst(p) = the sum of the window, over the divisor: its area for a mean, 1 for a sum, or up to the largest area where
/// src holds sums already.
struct BoxSum {
  Stencil stencil;
  std::int64_t divisor;

  [[nodiscard]] Type unrounded_type() const { return unrounded_sum_type(stencil.src.type, stencil.dst.type); }
  /// Floats are multiplied by this power of two before they are added, so that a finite mean has a finite sum.
  [[nodiscard]] double float_scale() const {
    return 1 / static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(divisor)));
  }
};

template <>
Methods<BoxSum> cpu_methods();
template <>
Methods<BoxSum> cuda_methods();
template <>
Methods<OfPresent<BoxSum>> cpu_methods();
template <>
Methods<OfPresent<BoxSum>> cuda_methods();

}  // namespace tamis::detail
