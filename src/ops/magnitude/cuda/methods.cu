// The GPU's one method. Limited by memory.
#include "cuda/shares.cuh"
#include "ops/magnitude/op.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

template <class Value>
__global__ __launch_bounds__(256, 3) void measure_blocks(const __grid_constant__ Magnitude job,
                                                         const __grid_constant__ Shares<2> shares) {
  shares.for_each([&](const BlockPlace<2, 4>& place, std::int64_t) {
    Unsigned<sizeof(Value)> parts[3][8];
    place.in(job.stencil.src).template load_bits<sizeof(Value)>(parts[0]);
    place.in(job.y).template load_bits<sizeof(Value)>(parts[1]);
    place.in(job.z).template load_bits<sizeof(Value)>(parts[2]);
    double lengths[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const auto part = [&](int axis) { return bits_as<Value>(parts[axis][i]); };
      lengths[i] = job.norm == Norm::l1 ? Magnitude::manhattan(part(0), part(1), part(2))
                                        : Magnitude::euclidean(part(0), part(1), part(2));
    }
    place.in(job.stencil.dst).store(lengths, job.stencil.rounding);
  });
}

bool measure(const Magnitude& job, Call& call) {
  const Shares<2> shares(job.stencil, job.stencil.channels == job.stencil.dst.channels);
  launch(call, job.y.type == Type::f32 ? measure_blocks<float> : measure_blocks<double>, grid_over(call, shares.total),
         job, shares);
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
