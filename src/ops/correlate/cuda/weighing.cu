// Weights on the GPU, for a method that holds only if they are not too large. One block adds them up, and if need be
// opens a gate for the general method to write dst again.
#include <cub/block/block_reduce.cuh>

#include "cuda/cells.hpp"
#include "cuda/early_start.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 512;

__global__ void weigh_weights(const __grid_constant__ Correlation job, double limit, Gate gate, int* too_large) {
  using Reduce = cub::BlockReduce<double, threads>;
  __shared__ Reduce::TempStorage reduce[2];
  const bool is_open = !is_closed(gate);
  const auto magnitude = [&](const Cells& weights, Reduce::TempStorage& storage) {
    double sum = 0;
    for (int i = static_cast<int>(threadIdx.x); i < weights.count() && is_open; i += threads)
      sum += magnitude_of(weights.number(i % weights.width, i / weights.width));
    return fmax(Reduce(storage).Sum(sum), 1.0);
  };
  const double product = magnitude(job.weights, reduce[0]) * magnitude(job.along_y, reduce[1]);
  if (threadIdx.x == 0) *too_large = product < limit ? 0 : 1;
}

}  // namespace

void correlate_below(std::optional<double> limit, const Correlation& given, Call& call, Gate gate,
                     const std::function<void(const Correlation&)>& method) {
  if (!given.has_gpu_weights() || !limit) return method(given);
  Correlation job = given;
  job.weights = upload(call, job.weights);
  job.along_y = upload(call, job.along_y);
  int* too_large = call.scratch<int>(1);
  launch(call, weigh_weights, {1, threads}, job, *limit, gate, too_large);
  const auto both = [&] {
    method(job);
    correlate_generally(job, call, {too_large, true, true});
  };
  call.rehearse(both);
  both();
}

}  // namespace tamis::detail::gpu
