// The GPU's one method: a thread for each sample.
#include "cuda/epilogue.cuh"
#include "ops/magnitude/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

template <class Value>
__global__ void measure_samples(const __grid_constant__ Magnitude job) {
  for_each_output(job.stencil, [&](const Place& place) {
    const auto at = [&](const ConstView& part) { return *static_cast<const Value*>(address_of(part, place)); };
    const Value x = at(job.stencil.src);
    const Value y = at(job.y);
    const Value z = at(job.z);
    write_output(job.stencil, place, [&](void* out) {
      *static_cast<double*>(out) = job.norm == Norm::l1 ? Magnitude::manhattan(x, y, z) : Magnitude::euclidean(x, y, z);
    });
  });
}

bool measure(const Magnitude& job, Call& call) {
  launch(call, job.y.type == Type::f32 ? measure_samples<float> : measure_samples<double>,
         grid_over(call, output_count(job.stencil)), job);
  return true;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Magnitude> cuda_methods() {
  static const Method<Magnitude> methods[] = {{"general", nullptr, gpu::measure}};
  return methods;
}

}  // namespace tamis::detail
