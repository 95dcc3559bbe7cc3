// The GPU's one method for each job on halves: the shared steps.
#include "cuda/processor.cuh"
#include "ops/halves/steps.hpp"

namespace tamis::detail {

template <>
Methods<Halving> cuda_methods() {
  return only_steps<Halving, gpu::Processor, write_halves>();
}

template <>
Methods<Joining> cuda_methods() {
  return only_steps<Joining, gpu::Processor, write_joined>();
}

}  // namespace tamis::detail
