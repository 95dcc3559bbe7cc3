// The definition, one sample at a time, in arithmetic wide enough for any weights.
#pragma once

#include "cuda/samples.cuh"
#include "ops/correlate/op.hpp"

namespace tamis::detail::gpu {

/// Writes one sample of the stencil's `result` type to `out`.
template <class T>
__device__ void correlate_sample(const Correlation& job, const Place& place, void* out) {
  const Stencil& stencil = job.stencil;
  const bool separable = job.separable();
  if constexpr (!FloatSample<T>) {
    if (job.exact()) {
      Int128 sum = 0;
      for_each_cell<T>(stencil, place, [&](int i, int j, T sample) {
        std::int64_t weight = job.weights.at<std::int32_t>(i, separable ? 0 : j);
        if (separable) weight *= job.along_y.at<std::int32_t>(j);
        sum += Int128{weight} * sample;
      });
      return store_quotient(stencil.result, out, sum, job.divisor, job.stencil.rounding);
    }
  }
  double sum = 0;
  double rows = 0;  // A separable kernel weighs each row's sum, as the other methods do.
  for_each_cell<T>(stencil, place, [&](int i, int j, T sample) {
    sum = fma(job.weights.number(i, separable ? 0 : j), static_cast<double>(value_of(sample)), sum);
    if (separable && i == job.weights.width - 1) rows = fma(job.along_y.number(j), sum, rows), sum = 0;
  });
  if (separable) sum = rows;
  if (job.divisor != 1) sum /= static_cast<double>(job.divisor);
  store_number(stencil.result, out, sum, job.stencil.rounding);
}

}  // namespace tamis::detail::gpu
