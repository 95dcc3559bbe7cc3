#pragma once

#include "core/method.hpp"
#include "core/volume/stencil.hpp"

namespace tamis::detail {

/// An operation's job, on volumes. Its cells are in the order of depth.hpp.
template <class Job>
struct OnVolumes {
  VolumeStencil stencil;
  Job job;  ///< With no stencil of its own.

  /// The job for one of the stencils that `for_each_batch` gives.
  [[nodiscard]] Job on(const Stencil& batch) const {
    Job result = job;
    result.stencil = batch;
    return result;
  }

  [[nodiscard]] Type unrounded_type() const {
    return on({.src = stencil.src.front, .dst = stencil.dst.front}).unrounded_type();
  }
};

template <class Job>
void run_in_one_pass(const OnVolumes<Job>& whole, Call& call) {
  if (has_work(whole.stencil, call))
    for_each_batch(whole.stencil, call, [&](const Stencil& batch) { run(whole.on(batch), call); });
}

}  // namespace tamis::detail
