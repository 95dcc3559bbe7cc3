// The methods for sums of the samples present that boxes and correlations share.
#pragma once

#include "core/absence.hpp"
#include "cuda/toeplitz.hpp"
#include "cuda/vector_strip.hpp"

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
bool sum_present_by_toeplitz(const PresentSum& sum, Call& call);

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
