// Any type and mask, grey ones too: a thread for each sample, reading global memory. A full rectangle takes two passes.
#include "cuda/cells.hpp"
#include "cuda/early_start.cuh"
#include "cuda/epilogue.cuh"
#include "cuda/passes.hpp"
#include "ops/extrema/by_cells.hpp"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

__global__ void extremum_of_samples(const __grid_constant__ Extremum job, const __grid_constant__ Depth depth,
                                    Gate gate) {
  if (is_closed(gate)) return;
  write_each_output(job.stencil, [&]<class T>(const Place& place, void* out) {
    *static_cast<T*>(out) = extremum_at<T>(job, depth, place);
  });
}

void start(const Extremum& job, const Call& call, Gate gate) {
  launch(call, extremum_of_samples, grid_over(call, output_count(job.stencil), gate), job, Depth::of(job.stencil),
         gate);
}

}  // namespace

Extremum with_cells_on_gpu(Extremum job, Call& call) {
  job.mask = upload(call, job.mask);
  job.heights = upload(call, job.heights);
  return job;
}

bool extremum_generally(const Extremum& given, Call& call, Gate gate) {
  const Extremum job = with_cells_on_gpu(given, call);
  if (job.mask || job.heights || !is_worth_two_passes(job.stencil.window)) {
    start(job, call, gate);
    return true;
  }
  in_two_passes(call, job.stencil, job.stencil.src.type, Between::upright, [&](const Passes& passes) {
    start({.stencil = passes.columns, .maximum = job.maximum, .missing = job.missing}, call, gate);
    start({.stencil = passes.rows, .maximum = job.maximum, .missing = job.missing}, call, gate);
  });
  return true;
}

}  // namespace tamis::detail::gpu
