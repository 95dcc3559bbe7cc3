// The GPU's one method for thresholds: the shared steps.
#include "cuda/processor.cuh"
#include "ops/threshold/steps.hpp"

namespace tamis::detail {

template <>
Methods<Thresholding> cuda_methods() {
  return only_steps<Thresholding, gpu::Processor, apply_threshold>();
}

}  // namespace tamis::detail
