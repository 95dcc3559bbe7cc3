// Reductions over a warp. All its lanes must call them, and each gets the result.
#pragma once

#include "cuda/lanes.cuh"

namespace tamis::detail::gpu {

template <class Value, class Fold>
__device__ Value fold_in_warp(Value value, Fold fold) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value = fold(value, __shfl_xor_sync(whole_warp, value, lanes));
  return value;
}

template <class Value>
__device__ Value sum_in_warp(Value value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Value, std::uint32_t>) return __reduce_add_sync(whole_warp, value);
#endif
  return fold_in_warp(value, [](Value a, Value b) { return a + b; });
}

inline __device__ std::uint32_t least_in_warp(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(whole_warp, value);
#else
  return fold_in_warp(value, [](std::uint32_t a, std::uint32_t b) { return min(a, b); });
#endif
}

inline __device__ std::uint32_t greatest_in_warp(std::uint32_t value) { return ~least_in_warp(~value); }

}  // namespace tamis::detail::gpu
