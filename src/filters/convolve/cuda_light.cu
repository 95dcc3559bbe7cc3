// Any kernel of up to 32x32 on a small image; see strip.hpp.
#include "cuda/light_tile.cuh"
#include "filters/convolve/cuda.hpp"
#include "filters/convolve/cuda_light_weights.cuh"
#include "filters/convolve/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

static_assert(2 * light::max_side <= few_weights, "any separable kernel has few weights");

template <class T, class Sum, int Capacity, bool Separable>
__global__ __launch_bounds__(light::max_threads,
                             2) void correlate_light(const __grid_constant__ Strips frame,
                                                     const __grid_constant__ LightWeights<Sum, Capacity> weights) {
  const LightTile<Sum> tile(frame);
  float magnitude = 0;
  tile.template load<T>(Separable ? 2 : frame.window_width, [&](int column, int row) {
    if (row >= (Separable && column == 1 ? frame.window_width : frame.window_height)) return Sum{};
    return weights.on_gpu() ? weights.fetch(column, row, magnitude)
                            : weights.ready_in_lanes(column * frame.window_height + row);
  });
  if (weights.on_gpu()) {
    __shared__ float totals[32];
    magnitude = warp_total(magnitude);
    if (tile.lane() == 0) totals[tile.warp()] = magnitude;
    __syncthreads();
    magnitude = warp_total(tile.lane() < tile.warps() ? totals[tile.lane()] : 0);
    if (!weights.template suffice<T>(magnitude, tile.strip(), tile.has_outputs())) return;
  } else {
    __syncthreads();
  }

  Sum sums[tile.rows];
  const auto add = [](Sum sum, Sum value, Sum weight) { return sum + weight * value; };
  if constexpr (Separable)
    tile.fold_both_ways(sums, Sum{}, add, add);
  else
    tile.fold(sums, Sum{}, add);
  if (tile.has_outputs()) weights.finisher().store(sums, tile.strip().outputs());
}

Fit fit(const Correlation& job, const Call& call) {
  const bool preferred = has_at_most(job.stencil, call, convolve_tuning::most_for_light(weight_count(job)));
  return fit_if(worth_a_look(preferred) && light::take(job.stencil) && light_kernels_take(job), preferred);
}

void run(const Correlation& job, Call& call) {
  dispatch_sums(job, [&]<class T, class Sum>() {
    const auto start = [&]<int Capacity, bool Separable>() {
      launch(call, correlate_light<T, Sum, Capacity, Separable>, light::grid(job.stencil), Strips(job.stencil),
             LightWeights<Sum, Capacity>(job));
    };
    if (job.separable()) return start.template operator()<few_weights, true>();
    if (job.weights.on_gpu || weight_count(job) <= few_weights) return start.template operator()<few_weights, false>();
    start.template operator()<light::max_side * light::max_side, false>();
  });
}

}  // namespace

const Method<Correlation> convolve_light{"light", fit, run};

}  // namespace tamis::detail::gpu
