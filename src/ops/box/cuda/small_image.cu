// A box filter on a small image; see strip.hpp.
#include "cuda/small_tile.cuh"
#include "cuda/wide_strip.cuh"
#include "ops/box/cuda/mean.cuh"
#include "ops/box/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

/// Takes one more sample into a sum. A float is first multiplied by the job's `float_scale`.
__device__ int add(int sum, int sample, float /*scale*/) { return sum + sample; }
__device__ float add(float sum, float sample, float scale) { return fmaf(sample, scale, sum); }

template <class T, class Shape>
__global__ __launch_bounds__(strips::max_threads,
                             Shape::resident_blocks) void sum_strips(const __grid_constant__ Strips frame,
                                                                     const __grid_constant__ Mean mean, float scale) {
  using Sum = Widened<T>;
  const Shape strip(frame);
  Sum sums[Shape::rows * Shape::columns] = {};
  fold_both_ways<T>(
      strip, sums, [&](Sum sum, Sum sample, int) { return add(sum, sample, scale); },
      [](Sum sum, Sum row, int) { return sum + row; });
  if (strip.has_outputs()) mean.store(sums, strip.outputs());
}

template <class T>
__global__ __launch_bounds__(small_tiles::max_threads) void sum_small_tile(const __grid_constant__ Strips frame,
                                                                           const __grid_constant__ Mean mean,
                                                                           float scale) {
  using Sum = Widened<T>;
  const SmallTile<Sum> tile(frame);
  tile.template load<T>(0, [](int, int) { return Sum{}; });
  __syncthreads();
  Sum sums[tile.rows];
  tile.fold_both_ways(
      sums, Sum{}, [&](Sum sum, Sum sample, Sum) { return add(sum, sample, scale); },
      [](Sum sum, Sum row, Sum) { return sum + row; });
  if (tile.has_outputs()) mean.store(sums, tile.strip().outputs());
}

}  // namespace

bool box_in_strips(const BoxSum& job, Call& call) {
  dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    dispatch_strips<T>(job.stencil, call, [&]<class Shape>(const Grid& grid) {
      launch(call, sum_strips<T, Shape>, grid, Strips(job.stencil), Mean(job), static_cast<float>(job.float_scale()));
    });
  });
  return true;
}

bool box_small_image(const BoxSum& job, Call& call) {
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() { return sum_small_tile<T>; });
  launch(call, kernel, small_tiles::grid(job.stencil), Strips(job.stencil), Mean(job),
         static_cast<float>(job.float_scale()));
  return true;
}

}  // namespace tamis::detail::gpu
