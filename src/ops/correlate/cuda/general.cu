// Any type, window and weights: a thread for each sample, reading global memory.
#include "ops/correlate/cuda/general.cuh"

#include "cuda/cells.hpp"
#include "cuda/early_start.cuh"
#include "cuda/epilogue.cuh"
#include "cuda/passes.hpp"
#include "ops/correlate/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

__global__ void correlate_samples(const __grid_constant__ Correlation job, const __grid_constant__ Depth depth,
                                  Gate gate) {
  if (is_closed(gate)) return;
  write_each_output(job.stencil, [&]<class T>(const Place& place, void* out) {
    const auto cells = [&](auto visit) { for_each_cell<T>(job.stencil, depth, place, visit); };
    correlate_cells<T>(job, cells, out);
  });
}

void start(const Correlation& job, const Call& call, Gate gate) {
  launch(call, correlate_samples, grid_over(call, output_count(job.stencil), gate), job, Depth::of(job.stencil), gate);
}

}  // namespace

bool correlate_generally(const Correlation& host_job, Call& call, Gate gate) {
  Correlation job = host_job;
  job.weights = upload(call, job.weights);
  job.along_y = upload(call, job.along_y);
  // One pass of 32-bit samples can overflow 64 bits, so those are not split.
  if (!job.separable() || job.stencil.depth != nullptr || !is_worth_two_passes(job.stencil.window) ||
      (job.exact() && size_of(job.stencil.src.type) >= 4)) {
    start(job, call, gate);
    return true;
  }
  in_two_passes(call, job.stencil, job.exact() ? Type::i64 : Type::f64, Between::upright, [&](const Passes& passes) {
    start({passes.columns, job.along_y.transposed(), {}, 1}, call, gate);
    start({passes.rows, job.weights, {}, job.divisor}, call, gate);
  });
  return true;
}

}  // namespace tamis::detail::gpu
