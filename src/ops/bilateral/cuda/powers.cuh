// The weights of a bilateral filter, from their logarithms.
#pragma once

namespace tamis::detail::gpu {

/// One instruction, within two units in the last place. A subnormal result becomes 0.
inline __device__ float power_of_two(float x) {
  float result = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

inline __device__ double power_of_two(double x) { return exp2(x); }

}  // namespace tamis::detail::gpu
