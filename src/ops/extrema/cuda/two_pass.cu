// A large rectangle in two launches of slide.cuh, with the columns' extrema transposed in scratch between them.
#include "ops/extrema/cuda/extrema.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {

bool extremum_in_two_passes(const Extremum& job, Call& call, Gate gate) {
  return dispatch_extremum<std::uint32_t, std::uint64_t>(job, [&]<class T, bool Maximum>() {
    const Extrema<T, Maximum> op;
    return slide_in_two_passes(job.stencil, lanes_for(job), call, op, op, gate);
  });
}

}  // namespace tamis::detail::gpu
