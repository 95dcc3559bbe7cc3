// Square roots for distances, many of which are 0.
#pragma once

#include <cstdint>

namespace tamis::detail::gpu {

/// The correctly rounded root of a whole number, without the general routine's tests, whose slow path 0 would take.
inline __device__ float root_of(float whole) {
  float inverse = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(whole, 1)));
  const float estimate = __fmul_rn(whole, inverse);
  return fmaf(fmaf(-estimate, estimate, whole), inverse / 2, estimate);
}

/// A root in doubles, which keeps 0 from its slow path.
inline __device__ double length_of(std::uint32_t cost, double unit) {
  return cost == 0 ? 0 : sqrt(max(cost, 1U) * unit);
}

}  // namespace tamis::detail::gpu
