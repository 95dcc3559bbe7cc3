// The tiled and strip kernels add in 32 bits: an int for an exact job, else a float. This says when that will do.
#pragma once

#include "cuda/divider.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail::gpu {

/// What a weight adds to a kernel's magnitude; infinite if it, or its product with another, is no normal float.
TAMIS_HD inline double magnitude_of(double weight) {
  const double magnitude = fabs(weight);
  return magnitude == 0 || (magnitude > 0x1p-60 && magnitude < 0x1p40) ? magnitude : HUGE_VAL;
}

/// Whether 32 bits hold the sums for weights whose magnitudes add up to `magnitude`.
TAMIS_HD inline bool narrow_sums_hold(const Correlation& job, double magnitude) {
  if (!job.exact()) return magnitude < HUGE_VAL;
  const Limits limits = limits_of(job.stencil.src.type);
  return Divider::holds(magnitude * fmax(limits.high, -limits.low), job.divisor < 0 ? -job.divisor : job.divisor);
}

/// Whether the types are tuned, and 32 bits do for the weights as far as the host can see them.
inline bool narrow_sums_may_do(const Correlation& job) {
  const auto magnitude = [](const Cells& weights) {
    std::int64_t whole = 0;
    bool tame = true;
    if (!weights.on_gpu) {
      weights.for_each_number([&](auto weight) {
        if constexpr (std::is_integral_v<decltype(weight)>)
          whole += std::abs(std::int64_t{weight});
        else
          tame &= magnitude_of(weight) < HUGE_VAL;
      });
    }
    return tame ? static_cast<double>(std::max<std::int64_t>(whole, 1)) : HUGE_VAL;
  };
  if (!is_tuned(job.stencil.src.type) || !is_tuned(job.stencil.result)) return false;
  const double first = magnitude(job.weights);
  return narrow_sums_hold(job, first * (!job.separable()             ? 1
                                        : job.along_y == job.weights ? first
                                                                     : magnitude(job.along_y)));
}

}  // namespace tamis::detail::gpu
