// From a window's sum to the box's result.
#pragma once

#include "cuda/quantiser.cuh"
#include "ops/box/cuda/methods.hpp"

namespace tamis::detail::gpu {

inline Quantiser quantiser_for(const BoxSum& job) {
  return {lanes_for(job).out, job.stencil.rounding, {static_cast<std::uint32_t>(job.divisor), job.stencil.rounding}};
}

/// Divides and stores sums of integers, or of floats that were each multiplied by the job's `float_scale`.
class Mean {
 public:
  explicit Mean(const BoxSum& job)
      : quantiser_(quantiser_for(job)),
        scale_(static_cast<float>(1 / (static_cast<double>(job.divisor) * job.float_scale()))) {}

  template <class Sum, int Count, class Where>
  __device__ void store(Sum (&sums)[Count], const Where& where) const {
    if constexpr (std::is_same_v<Sum, float>) {
#pragma unroll
      for (float& sum : sums) sum *= scale_;
    }
    quantiser_.store(sums, where);
  }

 private:
  Quantiser quantiser_;
  float scale_;
};

/// The same for `wide_lanes`, in which integers are multiplied too.
struct WideMean : WideQuantiser {
  explicit WideMean(const BoxSum& job) : WideQuantiser(static_cast<double>(job.divisor) * job.float_scale()) {}
};

}  // namespace tamis::detail::gpu
