// The CPU's one method for measurements: the shared steps.
#include "cpu/processor.hpp"
#include "ops/measure/steps.hpp"

namespace tamis::detail {

template <>
Methods<Measurement> cpu_methods() {
  return only_steps<Measurement, cpu::Processor, measure_in_passes>();
}

}  // namespace tamis::detail
