// The CPU's one method for thresholds: the shared steps.
#include "cpu/processor.hpp"
#include "ops/threshold/steps.hpp"

namespace tamis::detail {

template <>
Methods<Thresholding> cpu_methods() {
  return only_steps<Thresholding, cpu::Processor, apply_threshold>();
}

}  // namespace tamis::detail
