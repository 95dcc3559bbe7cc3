// Any type and mask, grey ones too: a thread for each sample, reading global memory. A full rectangle takes two passes.
#include "cuda/cells.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/passes.hpp"
#include "ops/extrema/by_cells.hpp"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

__global__ void extremum_of_samples(const __grid_constant__ Extremum job, const __grid_constant__ Depth depth) {
  write_each_output(job.stencil, [&]<class T>(const Place& place, void* out) {
    *static_cast<T*>(out) = extremum_at<T>(job, depth, place);
  });
}

void start(const Extremum& job, const Call& call) {
  launch(call, extremum_of_samples, grid_over(call, output_count(job.stencil)), job, Depth::of(job.stencil));
}

}  // namespace

bool extremum_general(const Extremum& host_job, Call& call) {
  Extremum job = host_job;
  job.mask = upload(call, job.mask);
  job.heights = upload(call, job.heights);
  if (job.mask || job.heights || !is_worth_two_passes(job.stencil.window)) {
    start(job, call);
    return true;
  }
  in_two_passes(call, job.stencil, job.stencil.src.type, Between::upright, [&](const Passes& passes) {
    start({.stencil = passes.columns, .maximum = job.maximum, .missing = job.missing}, call);
    start({.stencil = passes.rows, .maximum = job.maximum, .missing = job.missing}, call);
  });
  return true;
}

}  // namespace tamis::detail::gpu
