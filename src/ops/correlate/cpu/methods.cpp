// Which of the CPU's methods runs a correlation.
#include "ops/correlate/cpu/methods.hpp"

#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_taps(const Correlation& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

}  // namespace
}  // namespace cpu

template <>
Methods<Correlation> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Correlation> methods[] = {
      {"taps", fit_taps, correlate_taps},
      {"general", nullptr, correlate_general},
  };
  return methods;
}

}  // namespace tamis::detail
