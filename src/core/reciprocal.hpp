#pragma once

#include <type_traits>

#include "core/portable.hpp"

namespace tamis::detail {

#ifdef __CUDACC__
/// One instruction of a GPU, within a unit in the last place. Subnormal numbers count as 0.
inline __device__ float rough_reciprocal(float value) {
  float result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}
#endif

/// `a` / `b`, where floats are far from their limits. So a GPU needs no branch for those. A quotient that a float holds
/// is exact.
template <class Real>
TAMIS_HD Real tame_quotient(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    const float reciprocal = rough_reciprocal(b);
    const float estimate = a * reciprocal;
    return fmaf(fmaf(-estimate, b, a), reciprocal, estimate);
  }
#endif
  return a / b;
}

}  // namespace tamis::detail
