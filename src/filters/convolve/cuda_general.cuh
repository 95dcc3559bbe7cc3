// The definition, one sample at a time, in arithmetic wide enough for any weights.
#pragma once

#include "cuda/samples.cuh"
#include "filters/convolve/convolve.hpp"

namespace tamis::detail::gpu {

template <class T>
__device__ void correlate_sample(const Correlation& job, const Place& place) {
  const Stencil& stencil = job.stencil;
  const bool separable = job.separable();
  void* out = address_of(stencil.dst, place);
  if constexpr (!FloatSample<T>) {
    if (job.exact()) {
      Int128 sum = 0;
      for_each_cell<T>(stencil, place, [&](int i, int j, T sample) {
        std::int64_t weight = job.weights.at<std::int32_t>(i, separable ? 0 : j);
        if (separable) weight *= job.along_y.at<std::int32_t>(j);
        sum += Int128{weight} * sample;
      });
      return store_quotient(stencil.dst.type, out, sum, job.divisor, job.rounding);
    }
  }
  double sum = 0;
  for_each_cell<T>(stencil, place, [&](int i, int j, T sample) {
    const double weight = separable ? job.weights.number(i) * job.along_y.number(j) : job.weights.number(i, j);
    sum = fma(weight, static_cast<double>(value_of(sample)), sum);
  });
  if (job.divisor != 1) sum /= static_cast<double>(job.divisor);
  store_number(stencil.dst.type, out, sum, job.rounding);
}

}  // namespace tamis::detail::gpu
