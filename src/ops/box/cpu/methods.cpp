// Which of the CPU's methods sums a box.
#include "ops/box/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/present.hpp"
#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_blocks(const BoxSum& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

Fit fit_present(const OfPresent<BoxSum>& job, const Call& /*call*/) {
  return fit_if(has_simd() && can_sum_present(job.stencil));
}

}  // namespace
}  // namespace cpu

template <>
Methods<BoxSum> cpu_methods() {
  using namespace cpu;
  static constexpr Method<BoxSum> methods[] = {
      folded<BoxSum>,
      {"blocks", fit_blocks, box_by_blocks},
      {"general", nullptr, box_general},
  };
  return methods;
}

template <>
Methods<OfPresent<BoxSum>> cpu_methods() {
  static constexpr Method<OfPresent<BoxSum>> methods[] = {{"present", cpu::fit_present, cpu::box_of_present}};
  return methods;
}

}  // namespace tamis::detail
