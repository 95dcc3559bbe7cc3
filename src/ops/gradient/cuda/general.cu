// Any type and size: a thread for each sample, reading global memory.
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"

namespace tamis::detail::gpu {
namespace {

template <class T, class Value>
__global__ void gradient_of_samples(const __grid_constant__ Gradient job,
                                    const __grid_constant__ SlopeOutputs outputs) {
  for_each_output(job.stencil, [&](const Place& place) {
    using One = Slopes<Value, 1, 1>;
    const One slopes = One::steepest(outputs, place.channel, [&](int channel) {
      One sums;
      for_each_cell<T>(job.stencil, {place.x, place.y, place.item, channel}, [&](int i, int j, T sample) {
        const auto value = static_cast<Value>(value_of(sample));
        sums.xs[0] = fma(static_cast<Value>(job.weights.at(i, j)), value, sums.xs[0]);
        sums.ys[0] = fma(static_cast<Value>(job.weights.at(j, i)), value, sums.ys[0]);
      });
      return sums;
    });
    slopes.store(outputs, {place.x * outputs.channels + place.channel, place.y, place.item});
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
  launch(call, kernel, grid_over(call, output_count(job.stencil)), job, SlopeOutputs(job));
  return true;
}

}  // namespace tamis::detail::gpu
