// The GPU's one method for measurements: the shared steps.
#include "cuda/processor.cuh"
#include "ops/measure/steps.hpp"

namespace tamis::detail {

template <>
Methods<Measurement> cuda_methods() {
  return only_steps<Measurement, gpu::Processor, measure_in_passes>();
}

}  // namespace tamis::detail
