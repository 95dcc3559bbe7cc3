// Weights on the GPU that may be separable. One block finds out, and either their factors or they themselves are
// applied, behind a gate.
#include <cub/block/block_reduce.cuh>

#include "cuda/early_start.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/factor.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;

/// `factors` takes those along x and then those along y, as doubles, or for an exact job as ints.
__global__ void factor_weights(const __grid_constant__ Correlation job, void* factors, int* separable) {
  const Cells& weights = job.weights;
  using Largest = cub::KeyValuePair<int, double>;
  using Reduce = cub::BlockReduce<Largest, threads>;
  __shared__ Reduce::TempStorage reduce;
  __shared__ int pivot;
  const int thread = static_cast<int>(threadIdx.x);
  wait_and_make_way();
  Largest largest{0, 0};
  for (int i = thread; i < weights.count(); i += threads)
    largest = cub::ArgMax()(largest, {i, fabs(weights.number(i % weights.width, i / weights.width))});
  largest = Reduce(reduce).Reduce(largest, cub::ArgMax());
  if (thread == 0) pivot = largest.key;
  __syncthreads();

  const Factoring factoring(job, pivot % weights.width, pivot / weights.width);
  bool holds = true;
  for (int i = thread; i < weights.count() && holds; i += threads) {
    const int x = i % weights.width;
    const int y = i / weights.width;
    holds = factoring.explains(weights.number(x, y), factoring.along_x(x), factoring.along_y(y));
  }
  holds = __syncthreads_and(holds);
  if (thread == 0) *separable = holds;
  for (int i = thread; i < weights.width + weights.height && holds; i += threads) {
    const double factor = i < weights.width ? factoring.along_x(i) : factoring.along_y(i - weights.width);
    if (job.exact())
      static_cast<std::int32_t*>(factors)[i] = static_cast<std::int32_t>(factor);
    else
      static_cast<double*>(factors)[i] = factor;
  }
}

Correlation with_factors_at(const Correlation& job, const std::byte* factors) {
  const Type type = job.exact() ? Type::i32 : Type::f64;
  const Cells along_x = Cells::dense(factors, type, job.weights.width, 1, true);
  const std::byte* rest = advanced(factors, along_x.width * along_x.x_step);
  return with_factors(job, along_x, Cells::dense(rest, type, job.weights.height, 1, true));
}

}  // namespace

bool correlate_factored(const Correlation& job, Call& call, void (*otherwise)(const Correlation&, Call&, Gate)) {
  const auto plan = plan_separable(with_factors_at(job, nullptr), call);
  if (!plan) return false;
  auto* factors = call.scratch<std::byte>(sizeof(double) * (job.weights.width + job.weights.height));
  int* separable = call.scratch<int>(1);
  launch(call, factor_weights, {1, threads, 0, true}, job, factors, separable);
  otherwise(job, call, {separable, false});  // This one may take scratch, so it comes before anything can be written.
  run_separable(*plan, with_factors_at(job, factors), call, {separable, true});
  return true;
}

}  // namespace tamis::detail::gpu
