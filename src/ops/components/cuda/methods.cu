// The GPU's one method for connected areas: the shared steps.
#include "cuda/processor.cuh"
#include "ops/components/steps.hpp"

namespace tamis::detail {
namespace {

void find(const Components& job, gpu::Processor& processor) { find_components(job, processor, {}); }

}  // namespace

template <>
Methods<Components> cuda_methods() {
  return only_steps<Components, gpu::Processor, find>();
}

}  // namespace tamis::detail
