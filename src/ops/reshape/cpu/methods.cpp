// The shapes that the CPU can give to any work.
#include "cpu/fold.hpp"
#include "ops/reshape/op.hpp"

namespace tamis::detail {

template <>
Methods<Reshaping> cpu_methods() {
  static constexpr Method<Reshaping> methods[] = {as_rows, cpu::folded<Reshaping>, as_it_is};
  return methods;
}

}  // namespace tamis::detail
