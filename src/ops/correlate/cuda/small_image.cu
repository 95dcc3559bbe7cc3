// Any kernel of up to 32x32 on a small image; see strip.hpp.
#include "cuda/small_tile.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/strip_weights.cuh"

namespace tamis::detail::gpu {
namespace {

static_assert(2 * small_tiles::max_side <= few_weights, "any separable kernel has few weights");

template <class T, class Sum, int Capacity, bool Separable>
__global__ __launch_bounds__(small_tiles::max_threads,
                             2) void correlate_small_tile(const __grid_constant__ Strips frame,
                                                          const __grid_constant__ StripWeights<Sum, Capacity> weights) {
  const SmallTile<Sum> tile(frame);
  float magnitude = 0;
  tile.template load<T>(Separable ? 2 : frame.window_width, [&](int column, int row) {
    if (row >= (Separable && column == 1 ? frame.window_width : frame.window_height)) return Sum{};
    return weights.on_gpu() ? weights.fetch(column, row, magnitude)
                            : weights.ready_in_lanes(column * frame.window_height + row);
  });
  if (weights.on_gpu()) {
    __shared__ float totals[32];
    magnitude = sum_in_warp(magnitude);
    if (tile.lane() == 0) totals[tile.warp()] = magnitude;
    __syncthreads();
    magnitude = sum_in_warp(tile.lane() < tile.warps() ? totals[tile.lane()] : 0);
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
  if (tile.has_outputs()) weights.quantiser().store(sums, tile.strip().outputs());
}

}  // namespace

bool correlate_small_image(const Correlation& job, Call& call) {
  dispatch_narrow_sums(job, job.stencil.src.type, [&]<class T, class Sum>() {
    const auto start = [&]<int Capacity, bool Separable>() {
      launch(call, correlate_small_tile<T, Sum, Capacity, Separable>, small_tiles::grid(job.stencil),
             Strips(job.stencil), StripWeights<Sum, Capacity>(job));
    };
    if (job.separable()) return start.template operator()<few_weights, true>();
    if (job.weights.on_gpu || job.weight_count() <= few_weights) return start.template operator()<few_weights, false>();
    start.template operator()<small_tiles::max_side * small_tiles::max_side, false>();
  });
  return true;
}

}  // namespace tamis::detail::gpu
