// Which of the CPU's methods finds a minimum or a maximum.
#include "ops/extrema/cpu/methods.hpp"

#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_sliding(const Extremum& job, const Call& /*call*/) { return fit_if(has_simd() && !job.heights); }

}  // namespace
}  // namespace cpu

template <>
Methods<Extremum> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Extremum> methods[] = {
      {"sliding", fit_sliding, extremum_by_sliding},
      {"general", nullptr, extremum_general},
  };
  return methods;
}

}  // namespace tamis::detail
