// The method `folded`, for images whose rows are too short to repay a vector loop: many of them become the channels of
// one image, which another method filters. A tall image is first cut into bands. Channels are independent, so the
// results have the same bits as without it.
#pragma once

#include <functional>
#include <span>

#include "core/hand_on.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::cpu {

Fit fit_folded(const Stencil& stencil);

template <class Job>
Fit fit_folded_job(const Job& job, const Call& /*call*/) {
  return fit_folded(job.stencil);
}

/// Runs a job on other images than its own. `outputs` take the place of those that were given to `fold`.
using RunPart = std::function<void(const Stencil& stencil, std::span<const View> outputs, Call& call)>;

/// `outputs` have the shape of the stencil's dst, which is one of them, or are empty.
void fold(const Stencil& stencil, std::span<const View> outputs, Call& call, const RunPart& run_part);

/// For a job that writes nothing but its stencil's dst.
template <class Job>
inline constexpr Method<Job> folded{"folded", fit_folded_job<Job>, [](const Job& job, Call& call) {
                                      fold(job.stencil, {&job.stencil.dst, 1}, call,
                                           [&](const Stencil& stencil, std::span<const View>, Call& own) {
                                             Job part = job;
                                             part.stencil = stencil;
                                             hand_on("folded", part, own);
                                           });
                                      return true;
                                    }};

}  // namespace tamis::detail::cpu
