// Any type and size: a thread for each sample, reading global memory.
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"

namespace tamis::detail::gpu {
namespace {

template <class T, class Value>
__global__ void gradient_of_samples(const __grid_constant__ Gradient job) {
  for_each_output(job.stencil, [&](const Place& place) {
    const Slopes<Value, 1> slopes(job, place.channel, [&](int channel, Value* x, Value* y) {
      for_each_cell<T>(job.stencil, {place.x, place.y, place.item, channel}, [&](int i, int j, T sample) {
        *x = fma(static_cast<Value>(job.weights.at(i, j)), static_cast<Value>(value_of(sample)), *x);
        *y = fma(static_cast<Value>(job.weights.at(j, i)), static_cast<Value>(value_of(sample)), *y);
      });
    });
    slopes.store(place);
  });
}

}  // namespace

bool gradient_general(const Gradient& job, Call& call) {
  const auto kernel = dispatch(job.stencil.src.type, [&]<class T>() {
    if constexpr (fits_f32(type_of<T>)) {
      if (job.sums_in_floats()) return gradient_of_samples<T, float>;
    }
    return gradient_of_samples<T, double>;
  });
  launch(call, kernel, grid_over(call, output_count(job.stencil)), job);
  return true;
}

}  // namespace tamis::detail::gpu
