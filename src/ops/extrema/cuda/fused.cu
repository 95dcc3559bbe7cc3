// A rectangle in one launch: slide.cuh's two passes on each tile.
#include "ops/extrema/cuda/extrema.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {

bool extremum_fused(const Extremum& job, Call& call, Gate gate) {
  return dispatch_extremum<std::uint32_t, std::uint64_t>(job, [&]<class T, bool Maximum>() {
    const Extrema<T, Maximum> op;
    return slide_fused(job.stencil, lanes_for(job), call, op, op, gate);
  });
}

}  // namespace tamis::detail::gpu
