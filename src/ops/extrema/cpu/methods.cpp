// Which of the CPU's methods finds a minimum or a maximum.
#include "ops/extrema/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/line.hpp"
#include "cpu/strips.hpp"
#include "ops/extrema/line.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// Beyond these, it is quicker to share extrema between windows. Measured on an Intel Xeon (Ice Lake), and on a Zen 5.
constexpr int most_strip_width = 5;
constexpr int most_cells_of_a_low_strip = 6;
constexpr int most_cells_of_a_wide_strip = 17;

Fit fit_strips(const Extremum& job, const Call& /*call*/) {
  const auto [width, height] = job.stencil.window;
  if (!has_simd() || job.heights || std::max(width, height) > most_strip_side) return Fit::unable;
  int cells = 0;
  for (int i = 0; i < width * height; ++i) cells += job.mask.is_set(i % width, i / width) ? 1 : 0;
  const bool is_light = fits_strips(job.stencil)
                            ? width <= most_strip_width || (job.mask && cells <= most_cells_of_a_wide_strip)
                            : cells <= most_cells_of_a_low_strip && !strips_go_side_by_side(job.stencil.dst);
  return fit_if(true, fills_strips(job.stencil) && is_light);
}

Fit fit_sliding(const Extremum& job, const Call& /*call*/) { return fit_if(has_simd() && !job.heights); }

/// The border `ignore` has no value that is neutral to an infinite height which wins.
Fit fit_grey(const Extremum& job, const Call& /*call*/) {
  bool able = has_simd() && job.heights;
  const double sign = job.maximum ? job.height_sign : -job.height_sign;
  if (able) job.heights.for_each_number([&](double height) { able = able && sign * height < HUGE_VAL; });
  return fit_if(able);
}

}  // namespace
}  // namespace cpu

template <>
Methods<Extremum> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Extremum> methods[] = {
      line_method<extremum_on_line, Extremum>,
      folded_or_strips<fit_strips, Extremum>,
      {"strips", fit_strips, extremum_in_strips},
      {"sliding", fit_sliding, extremum_by_sliding, with_volumes},
      {"grey", fit_grey, extremum_by_grey_cells, with_volumes},
      {"general", nullptr, extremum_general, with_volumes},
  };
  return methods;
}

}  // namespace tamis::detail
