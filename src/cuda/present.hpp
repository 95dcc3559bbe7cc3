// The methods for sums of the samples present that boxes and correlations share.
#pragma once

#include "core/absence.hpp"
#include "cuda/quad_strip.hpp"
#include "cuda/toeplitz.hpp"

namespace tamis::detail::gpu {

/// Either job, with its weights as a `Correlation` has them, on the host.
struct PresentSum {
  const Stencil& stencil;
  const Absence& absence;
  Gain gain;
  Cells weights;
  Cells along_y;
  double scale;  ///< For `weights`. It is 1 if the gain is exact.
};

bool sum_present_in_vectors(const PresentSum& sum, Call& call);
bool sum_present_in_quads(const PresentSum& sum, Call& call);
bool sum_present_by_toeplitz(const PresentSum& sum, Call& call);

inline Fit fit_present_quads(const Stencil& stencil, bool is_separable, const Call& call) {
  return fit_if(is_separable && stencil.window.width == 3 && is_tuned(stencil.src.type) && QuadStrips::take(stencil),
                QuadStrips::are_sooner(stencil, call));
}

/// `SumOf(job)` gives the `PresentSum`.
template <auto SumOf, class Job>
inline constexpr Method<Job> present_vectors_method{
    "present_vectors",
    [](const Job& job, const Call& call) {
      return fit_if(is_tuned(job.stencil.src.type) && VectorStrips::take(job.stencil),
                    VectorStrips::are_sooner(job.stencil, call));
    },
    [](const Job& job, Call& call) { return sum_present_in_vectors(SumOf(job), call); }};

template <auto SumOf, class Job>
inline constexpr Method<Job> present_quads_method{
    "present_quads",
    [](const Job& job, const Call& call) { return fit_present_quads(job.stencil, bool{SumOf(job).along_y}, call); },
    [](const Job& job, Call& call) { return sum_present_in_quads(SumOf(job), call); }};

template <auto SumOf, class Job>
inline constexpr Method<Job> present_toeplitz_method{
    "present_toeplitz",
    [](const Job& job, const Call& call) {
      const Stencil& stencil = job.stencil;
      const auto is_short_integer = [](Type type) { return is_tuned(type) && !is_float(type); };
      const auto [least, most] = std::minmax(stencil.window.width, stencil.window.height);
      return fit_if(call.card().architecture >= 80 && is_short_integer(stencil.src.type) &&
                        is_short_integer(stencil.dst.type) && stencil.has_plain_store() && job.gain.rescales != 0 &&
                        most <= most_toeplitz_taps,
                    least > 1);
    },
    [](const Job& job, Call& call) { return sum_present_by_toeplitz(SumOf(job), call); }};

}  // namespace tamis::detail::gpu
