// The shapes that the CPU can give to any work.
#include "cpu/fold.hpp"
#include "ops/reshape/op.hpp"

namespace tamis::detail {
namespace {

Fit fit_strips(const Reshaping& job, const Call& /*call*/) {
  return fit_if(job.is_separable_sum && job.stencil.window.width <= 5);
}

}  // namespace

template <>
Methods<Reshaping> cpu_methods() {
  static constexpr Method<Reshaping> methods[] = {as_rows, cpu::folded_or_strips<fit_strips, Reshaping>, as_it_is};
  return methods;
}

}  // namespace tamis::detail
