// Any type, window and weights: a thread for each sample, reading global memory.
#include "filters/convolve/cuda_general.cuh"

#include "cuda/cells.hpp"
#include "cuda/passes.hpp"
#include "filters/convolve/cuda.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T>
__global__ void correlate_samples(const __grid_constant__ Correlation job, Gate gate) {
  if (gate.closed()) return;
  for_each_output(job.stencil, [&](const Place& place) { correlate_sample<T>(job, place); });
}

void start(const Correlation& job, const Call& call, Gate gate) {
  const auto with_type = [&]<class T>() {
    launch(call, correlate_samples<T>, grid_over(call, output_count(job.stencil)), job, gate);
  };
  job.stencil.src.type == Type::i64 ? with_type.operator()<std::int64_t>() : dispatch(job.stencil.src.type, with_type);
}

}  // namespace

void correlate_general(const Correlation& host_job, Call& call, Gate gate) {
  Correlation job = host_job;
  job.weights = upload(call, job.weights);
  job.along_y = upload(call, job.along_y);
  // One pass of i32 samples can overflow 64 bits, so those are not split.
  if (!job.separable() || job.weights.count() * job.along_y.count() <= 25 ||
      (job.exact() && job.stencil.src.type == Type::i32)) {
    return start(job, call, gate);
  }
  for_each_band(call, job.stencil, job.exact() ? Type::i64 : Type::f64, Between::upright, [&](const Passes& passes) {
    start({passes.columns, job.along_y.transposed(), {}, 1, job.rounding}, call, gate);
    start({passes.rows, job.weights, {}, job.divisor, job.rounding}, call, gate);
  });
}

const Method<Correlation> convolve_general{
    "general", nullptr, [](const Correlation& job, Call& call) { correlate_general(job, call, {}); }};

}  // namespace tamis::detail::gpu

template <>
tamis::detail::Methods<tamis::detail::Correlation> tamis::detail::cuda_methods() {
  using namespace gpu;
  static const Method<Correlation> methods[] = {convolve_strips,   convolve_light,    convolve_small,
                                                convolve_factored, convolve_tensor,   convolve_separable,
                                                convolve_direct,   convolve_two_pass, convolve_general};
  return methods;
}
