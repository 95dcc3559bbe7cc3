// Which of the CPU's methods finds a minimum or a maximum.
#include "ops/extrema/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/simd.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_sliding(const Extremum& job, const Call& /*call*/) { return fit_if(has_simd() && !job.heights); }

/// No lane has room for a 64-bit integer and a height, and the border `ignore` has no value that is neutral to an
/// infinite height.
Fit fit_grey(const Extremum& job, const Call& /*call*/) {
  bool able = has_simd() && job.heights && !is_wide_integer(job.stencil.src.type);
  if (able) job.heights.for_each_number([&](double height) { able = able && std::isfinite(height); });
  return fit_if(able);
}

}  // namespace
}  // namespace cpu

template <>
Methods<Extremum> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Extremum> methods[] = {
      folded<Extremum>,
      {"sliding", fit_sliding, extremum_by_sliding, with_volumes},
      {"grey", fit_grey, extremum_by_grey_cells, with_volumes},
      {"general", nullptr, extremum_general, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
