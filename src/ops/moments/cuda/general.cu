// The GPU's general method for moments: the shared steps.
#include "cuda/processor.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/steps.hpp"

namespace tamis::detail::gpu {

bool moments_general(const Moments& job, Call& call) {
  return in_steps<Moments, Processor, sum_in_blocks>.run(job, call);
}

}  // namespace tamis::detail::gpu
