// Which of the CPU's methods runs a correlation.
#include "ops/correlate/cpu/methods.hpp"

#include "cpu/fold.hpp"
#include "cpu/line.hpp"
#include "cpu/present.hpp"
#include "cpu/strips.hpp"
#include "ops/correlate/cpu/tuning.hpp"
#include "ops/correlate/line.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_fft(const Correlation& job, const Call& call) {
  if (job.tolerance == 0 || !worth_a_look(job.weight_count() >= correlate_tuning::least_fft_taps) || !has_simd())
    return Fit::unable;
  const std::optional<double> taps = taps_as_slow_as_fft(job, call);
  return fit_if(taps.has_value(), taps < job.weight_count());
}

bool prefers_strips(const Correlation& job) {
  using namespace correlate_tuning;
  const bool has_avx512 = best_target() == HWY_AVX3;
  const bool widens_once = !has_avx512 && size_of(job.stencil.src.type) == 1;  // Which is then quicker for bytes.
  if (widens_once && (job.stencil.window != Size{3, 3} || best_target() == HWY_SSE4)) return false;
  const int most = job.separable() ? most_separable_strip_width : most_full_strip_width(has_avx512);
  return fills_strips(job.stencil) && job.stencil.window.width <= most;
}

Fit fit_strips(const Correlation& job, const Call& /*call*/) {
  const bool preferred = prefers_strips(job);
  return fit_if(worth_a_look(preferred) && has_strips(job), preferred);
}

Fit fit_taps(const Correlation& /*job*/, const Call& /*call*/) { return fit_if(has_simd()); }

Fit fit_present(const OfPresent<Correlation>& job, const Call& /*call*/) {
  return fit_if(has_simd() && can_sum_present(job.stencil) && job.gain.rescales);
}

/// In a wide window, exact sums gain from going in pairs. Factors are taken in another order here, so the choice for
/// them does not depend on the image's size.
Fit fit_present_strips(const OfPresent<Correlation>& job, const Call& /*call*/) {
  const bool suits = !job.exact() || job.stencil.window.width <= 5;
  const bool preferred = suits && (job.separable() || prefers_strips(job));
  return fit_if(worth_a_look(preferred) && can_sum_present(job.stencil) && has_strips(job), preferred);
}

}  // namespace
}  // namespace cpu

template <>
Methods<Correlation> cpu_methods() {
  using namespace cpu;
  static constexpr Method<Correlation> methods[] = {
      line_method<correlate_on_line, Correlation>,      folded_or_strips<fit_strips, Correlation>,
      {"strips", fit_strips, correlate_in_strips},      {"fft", fit_fft, correlate_by_fft},
      {"taps", fit_taps, correlate_taps, with_volumes}, {"general", nullptr, correlate_general, with_volumes},
  };
  return methods;
}

template <>
Methods<OfPresent<Correlation>> cpu_methods() {
  static constexpr Method<OfPresent<Correlation>> methods[] = {
      {"present_strips", cpu::fit_present_strips, cpu::correlate_present_in_strips},
      {"present", cpu::fit_present, cpu::correlate_present},
  };
  return methods;
}

}  // namespace tamis::detail
