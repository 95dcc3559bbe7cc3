// Which of the CPU's methods sums a box.
#include "ops/box/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/line.hpp"
#include "cpu/present.hpp"
#include "cpu/strips.hpp"
#include "ops/box/line.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// For a wider window, it is quicker to share sums. Measured on an Intel Xeon (Ice Lake). Floats are added in another
/// order there, and their bits should not depend on the size of a chunk.
bool prefers_strips(const Stencil& stencil) {
  return (fills_strips(stencil) || is_float(stencil.src.type)) && stencil.window.width <= 5;
}

Fit fit_strips(const BoxSum& job, const Call& /*call*/) { return fit_if(has_strips(job), prefers_strips(job.stencil)); }

Fit fit_blocks(const BoxSum& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

Fit fit_present(const OfPresent<BoxSum>& job, const Call& /*call*/) {
  return fit_if(has_simd() && can_sum_present(job.stencil));
}

Fit fit_present_strips(const OfPresent<BoxSum>& job, const Call& /*call*/) {
  return fit_if(can_sum_present(job.stencil) && has_strips(job), prefers_strips(job.stencil));
}

}  // namespace
}  // namespace cpu

template <>
Methods<BoxSum> cpu_methods() {
  using namespace cpu;
  static constexpr Method<BoxSum> methods[] = {
      line_method<box_on_line, BoxSum>,      folded_or_strips<fit_strips, BoxSum>,
      {"strips", fit_strips, box_in_strips}, {"blocks", fit_blocks, box_by_blocks},
      {"general", nullptr, box_general},
  };
  return methods;
}

template <>
Methods<OfPresent<BoxSum>> cpu_methods() {
  static constexpr Method<OfPresent<BoxSum>> methods[] = {
      {"present_strips", cpu::fit_present_strips, cpu::box_of_present_in_strips},
      {"present", cpu::fit_present, cpu::box_of_present},
  };
  return methods;
}

}  // namespace tamis::detail
