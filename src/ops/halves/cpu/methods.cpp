// The CPU's one method for each job on halves: the shared steps.
#include "cpu/processor.hpp"
#include "ops/halves/steps.hpp"

namespace tamis::detail {

template <>
Methods<Halving> cpu_methods() {
  return only_steps<Halving, cpu::Processor, write_halves>();
}

template <>
Methods<Joining> cpu_methods() {
  return only_steps<Joining, cpu::Processor, write_joined>();
}

}  // namespace tamis::detail
