// The GPU's methods for the box filter.
#pragma once

#include "cuda/finish.cuh"
#include "filters/box/box.hpp"

namespace tamis::detail::gpu {

extern const Method<BoxSum> box_strips;
extern const Method<BoxSum> box_light;
extern const Method<BoxSum> box_fused;
extern const Method<BoxSum> box_running;
extern const Method<BoxSum> box_two_pass;

inline Finisher finisher_for(const BoxSum& job) {
  return {job.stencil.dst.type, job.rounding, {static_cast<std::uint32_t>(job.divisor), job.rounding}};
}

/// What makes the result of a sum of floats that were each multiplied by `float_scale`.
inline float final_scale(const BoxSum& job) {
  return static_cast<float>(1 / (static_cast<double>(job.divisor) * job.float_scale()));
}

/// For an integer image: whether an int holds a window's sum.
inline bool int_holds(const BoxSum& job) {
  const Limits limits = limits_of(job.stencil.src.type);
  return Divider::holds(std::max(limits.high, -limits.low) * static_cast<double>(job.stencil.window.area()),
                        job.divisor);
}

}  // namespace tamis::detail::gpu
