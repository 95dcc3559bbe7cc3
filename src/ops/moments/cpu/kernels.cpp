// Plain loops, which are compiled for each SIMD target.
#include "ops/moments/cpu/kernels.hpp"

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/moments/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class Formula, class Sum>
[[gnu::flatten]] void take_terms(const Sum* first, const Sum* second, Sum* lanes, std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) {
    const auto terms = Formula::terms_of(first[i], second[i]);
    for (int k = 0; k < Formula::terms; ++k) lanes[k * count + i] = terms[k];
  }
}

/// Finishes every `step`th sample from `first`. The first results take the centres' place.
template <class Formula, class Sum, class Real, class Step>
[[gnu::flatten]] void finish(const Formula formula, const Sum* lanes, std::int64_t stride, Real cells, Real* centres,
                             Real* second_results, std::int64_t count, int first, Step step) {
#pragma GCC ivdep
  for (std::int64_t i = first; i < count; i += step) {
    std::array<Real, Formula::terms> sums;
    for (int k = 0; k < Formula::terms; ++k) sums[k] = static_cast<Real>(lanes[k * stride + i]);
    const auto results = formula.finish(sums, cells, centres[i]);
    centres[i] = results.front();
    if constexpr (Formula::outputs == 2) second_results[i] = results.back();
  }
}

/// Whole sums are exact and can slide. They are finished as floats.
template <class Formula, class Sum>
constexpr MomentKernels kernels_in() {
  using Real = std::conditional_t<std::is_integral_v<Sum>, float, Sum>;
  return {type_of<Sum>, type_of<Real>, Formula::terms,
          [](const Rows& inputs, std::byte* lanes, std::int64_t count) {
            take_terms<Formula>(inputs.as<Sum>(0), inputs.as<Sum>(1), reinterpret_cast<Sum*>(lanes), count);
          },
          [](const Moments& job, const std::byte* lanes, std::int64_t stride, const Rows& results, std::int64_t count) {
            const auto& formula = std::get<Formula>(job.formula);
            const auto finish_channel = [&](int channel, auto step) {
              finish(in_channel(formula, channel), reinterpret_cast<const Sum*>(lanes), stride,
                     static_cast<Real>(job.stencil.window.area()), results.as<Real>(0), results.as<Real>(1), count,
                     channel, step);
            };
            if constexpr (requires { formula.differ; }) {
              const int channels = job.stencil.src.channels;
              for (int channel = 0; formula.differ && channel < channels; ++channel) finish_channel(channel, channels);
              if (formula.differ) return;
            }
            finish_channel(0, std::integral_constant<int, 1>{});
          }};
}

MomentKernels kernels_for(const Moments& job) {
  const auto choose = [&]<class Formula>(const Formula&) {
    using Narrow = std::conditional_t<(Formula::cancelling_degree > 0), std::int32_t, float>;
    if constexpr (!Formula::skips_absent) {
      if (job.computes_in_floats()) return kernels_in<Formula, Narrow>();
    }
    return kernels_in<Formula, double>();
  };
  return std::visit(choose, job.formula);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

MomentKernels kernels_for(const Moments& job) { return TAMIS_DISPATCH(kernels_for)(job); }

}  // namespace tamis::detail::cpu
#endif
