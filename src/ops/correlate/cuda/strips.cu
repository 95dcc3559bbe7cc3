// A 3x3 or 5x5 kernel on a small image; see strip.hpp.
#include "cuda/wide_strip.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/strip_weights.cuh"

namespace tamis::detail::gpu {
namespace {

template <class T, class Sum, class Shape, bool Separable>
__global__ __launch_bounds__(strips::max_threads, Shape::resident_blocks) void correlate_strips(
    const __grid_constant__ Strips frame, const __grid_constant__ StripWeights<Sum, few_weights> weights) {
  constexpr int side = Shape::side;
  constexpr int count = Separable ? 2 * side : side * side;
  const Shape strip(frame);
  Sum cells[count];
  if (weights.on_gpu()) {
    const int lane = static_cast<int>(threadIdx.x % 32);
    float magnitude = 0;
    const Sum mine = lane < count ? weights.fetch(lane / side, lane % side, magnitude) : 0;
    if (!weights.template suffice<T>(warp_total(magnitude), strip, strip.has_outputs())) return;
#pragma unroll
    for (int i = 0; i < count; ++i) cells[i] = __shfl_sync(whole_warp, mine, i);
  } else {
#pragma unroll
    for (int i = 0; i < count; ++i) cells[i] = weights.ready(i);
  }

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

template <bool Separable>
void start(const Correlation& job, const Call& call) {
  dispatch_narrow_sums(job, job.stencil.src.type, [&]<class T, class Sum>() {
    dispatch_strips<T, Separable>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      launch(call, correlate_strips<T, Sum, Shape, Separable>, grid, Strips(job.stencil),
             StripWeights<Sum, few_weights>(job));
    });
  });
}

}  // namespace

bool correlate_in_strips(const Correlation& job, Call& call) {
  (job.separable() ? start<true> : start<false>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
