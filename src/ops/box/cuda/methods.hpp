// The GPU's methods for boxes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/divider.hpp"
#include "cuda/lane_types.hpp"
#include "cuda/runtime.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail::gpu {

inline constexpr int max_running_samples = 2048;  ///< Across a window, counting channels.
/// The most bytes that 16 bits hold the sum of.
inline constexpr int max_short_byte_sum = 0xffff / 0xff;

/// For an integer image: the greatest magnitude of a window's sum, and whether an int holds it.
inline double greatest_sum(const BoxSum& job) {
  return greatest_in_lane(job.stencil.src.type) * static_cast<double>(job.stencil.window.area());
}
inline bool int_holds(const BoxSum& job) { return Divider::holds(greatest_sum(job), job.divisor); }

inline Lanes lanes_for(const BoxSum& job) {
  return sum_lanes(job.stencil, !is_float(job.stencil.src.type),
                   [&] { return job.divisor == job.stencil.window.area(); });
}

template <class Frame>
bool box_in_vectors(const BoxSum& job, Call& call);
bool box_in_strips(const BoxSum& job, Call& call);
bool box_small_image(const BoxSum& job, Call& call);
bool box_fused(const BoxSum& job, Call& call);
bool box_running(const BoxSum& job, Call& call);
bool box_in_two_passes(const BoxSum& job, Call& call);
bool box_of_present(const OfPresent<BoxSum>& job, Call& call);
bool box_general(const BoxSum& job, Call& call);

}  // namespace tamis::detail::gpu
