#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda/lanes.cuh"

namespace tamis::detail::gpu {

/// Loads one sample of any type through the read-only cache, and converts it.
template <class Value, class T>
__device__ Value load_converted(const T* sample) {
  using Native = std::conditional_t<std::is_same_v<T, Half>, __half,
                                    std::conditional_t<std::is_same_v<T, BFloat16>, __nv_bfloat16, T>>;
  return converted<Value, std::conditional_t<std::is_class_v<T>, float, T>>(
      __ldg(reinterpret_cast<const Native*>(sample)));
}

}  // namespace tamis::detail::gpu
