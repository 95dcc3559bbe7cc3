// The GPU's methods for the box filter.
#pragma once

#include "cuda/divider.hpp"
#include "filters/box/box.hpp"

namespace tamis::detail::gpu {

extern const Method<BoxSum> box_fused;
extern const Method<BoxSum> box_two_pass;

/// For an integer image: whether an int holds a window's sum.
inline bool int_holds(const BoxSum& job) {
  const Limits limits = limits_of(job.stencil.src.type);
  return Divider::holds(std::max(limits.high, -limits.low) * static_cast<double>(job.stencil.window.area()),
                        job.divisor);
}

}  // namespace tamis::detail::gpu
