// The shapes that the CPU can give to any work.
#include "cpu/fold.hpp"
#include "cpu/strips.hpp"
#include "ops/reshape/op.hpp"

namespace tamis::detail {
namespace {

Fit fit_strips(const Reshaping& job, const Call& /*call*/) {
  const Stencil& stencil = job.stencil;
  return fit_if(job.is_separable_sum && is_tuned(stencil.src.type) && cpu::fits_strips(stencil, 5),
                cpu::fills_strips(stencil));
}

}  // namespace

template <>
Methods<Reshaping> cpu_methods() {
  static constexpr Method<Reshaping> methods[] = {as_rows, cpu::folded_or_strips<fit_strips, Reshaping>, as_it_is};
  return methods;
}

}  // namespace tamis::detail
