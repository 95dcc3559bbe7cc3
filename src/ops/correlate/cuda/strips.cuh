// A 3x3 or 5x5 kernel on a small image; see strip.hpp.
//
// A process's first call loads all the kernels of a file, at 2 ms a megabyte. So each kind of these has its own.
#pragma once

#include "cuda/wide_strip.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/strip_weights.cuh"

namespace tamis::detail::gpu {

template <class T, class Sum, class Shape, bool Separable>
__global__ __launch_bounds__(strips::max_threads, Shape::resident_blocks) void correlate_strips(
    const __grid_constant__ Strips frame, const __grid_constant__ StripWeights<Sum, few_weights> weights) {
  constexpr int side = Shape::side;
  constexpr int count = Separable ? 2 * side : side * side;
  const Shape strip(frame);
  Sum cells[count];
  if (!weights.template load<T>(cells, strip)) return;

  Sum sums[Shape::rows * Shape::columns] = {};
  if constexpr (Separable) {
    fold_both_ways<T>(
        strip, sums, [&](Sum sum, Sum sample, int i) { return sum + cells[side + i] * sample; },
        [&](Sum sum, Sum row, int j) { return sum + cells[j] * row; });
  } else {
    fold_windows<T>(strip, sums, [&](Sum sum, Sum sample, int i, int j) { return sum + cells[i * side + j] * sample; });
  }
  if (strip.has_outputs()) weights.quantiser().store(sums, strip.outputs());
}

template <bool Separable, bool Wide>
void start_strips(const Correlation& job, const Call& call) {
  dispatch_narrow_sums(job, job.stencil.src.type, [&]<class T, class Sum>() {
    dispatch_strips<T, Separable>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      if constexpr (Wide == (Shape::columns > 1)) {
        launch(call, correlate_strips<T, Sum, Shape, Separable>, grid, Strips(job.stencil),
               StripWeights<Sum, few_weights>(job));
      }
    });
  });
}

}  // namespace tamis::detail::gpu
