#pragma once

#ifdef __CUDACC__
namespace tamis::detail {

/// One instruction of a GPU, within a unit in the last place. Subnormal numbers count as 0.
inline __device__ float rough_reciprocal(float value) {
  float result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

}  // namespace tamis::detail
#endif
