// The GPU's methods for boxes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/divider.hpp"
#include "cuda/runtime.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail::gpu {

inline constexpr int running_rows = 4;  ///< The rows that the running method takes in one step.
inline constexpr int max_running_width = 1024;
/// The most bytes that 16 bits hold the sum of.
inline constexpr int max_short_byte_sum = 0xffff / 0xff;

/// For an integer image: whether an int holds a window's sum.
inline bool int_holds(const BoxSum& job) {
  const Limits limits = limits_of(job.stencil.src.type);
  return Divider::holds(std::max(limits.high, -limits.low) * static_cast<double>(job.stencil.window.area()),
                        job.divisor);
}

bool box_in_strips(const BoxSum& job, Call& call);
bool box_small_image(const BoxSum& job, Call& call);
bool box_fused(const BoxSum& job, Call& call);
bool box_running(const BoxSum& job, Call& call);
bool box_in_two_passes(const BoxSum& job, Call& call);
bool box_general(const BoxSum& job, Call& call);

}  // namespace tamis::detail::gpu
