// Exact sums of 64-bit integers; see cuda/halves.hpp. If weights on the GPU turn out too large for that, the general
// method writes dst again.
#include "cuda/halves.hpp"

#include "cuda/cells.hpp"
#include "cuda/warp.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr double magnitude_limit = wide_sum_limit / 0x1p32;

/// Run by one warp.
__global__ void weigh_weights(const __grid_constant__ Correlation job, int* too_large) {
  const auto magnitude = [](const Cells& weights) {
    double sum = 0;
    for (int i = static_cast<int>(threadIdx.x); i < weights.count(); i += 32)
      sum += fabs(weights.number(i % weights.width, i / weights.width));
    return fmax(sum_in_warp(sum), 1.0);
  };
  *too_large = magnitude(job.weights) * magnitude(job.along_y) < magnitude_limit ? 0 : 1;
}

}  // namespace

Fit fit_halves(const Correlation& job, const Call& /*call*/) {
  return fit_if(job.exact() && is_wide_integer(job.stencil.src.type) && magnitude_of(job) < magnitude_limit);
}

bool correlate_by_halves(const Correlation& given, Call& call) {
  Correlation job = given;
  int* too_large = nullptr;
  if (job.has_gpu_weights()) {
    job.weights = upload(call, job.weights);
    job.along_y = upload(call, job.along_y);
    too_large = call.scratch<int>(1);
    launch(call, weigh_weights, {1, 32}, job, too_large);
  }
  sum_by_halves(call, job.stencil, magnitude_of(job), job.divisor,
                [&](const Stencil& half) { run(Correlation{half, job.weights, job.along_y}, call); });
  return !job.has_gpu_weights() || correlate_generally(job, call, {too_large, true, true});
}

}  // namespace tamis::detail::gpu
