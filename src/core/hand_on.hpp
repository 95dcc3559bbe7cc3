// For the methods that compute nothing themselves: they give a job's images a better shape, and hand it on.
#pragma once

#include <algorithm>
#include <array>

#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// Runs `job` by one of the methods that come after `method` in its list.
template <class Job>
void hand_on(std::string_view method, const Job& job, Call& call) {
  const Methods<Job> all = methods_on<Job>(call.device());
  run_best(Methods<Job>(std::ranges::find(all, method, &Method<Job>::name) + 1, all.end()), job, call);
}

/// All the images of a windowed job, whatever its operation.
struct JobImages {
  Stencil stencil;              ///< Has src, and the epilogue's other image.
  std::array<View, 4> outputs;  ///< Those that are not empty count.

  template <class Job>
  static JobImages of(const Job& job) {
    if constexpr (requires { job.outputs; })
      return {job.stencil, job.outputs};
    else
      return {job.stencil, {job.stencil.dst}};
  }

  /// `job`, on these images.
  template <class Job>
  [[nodiscard]] Job in(Job job) const {
    job.stencil = stencil;
    job.stencil.dst = *std::ranges::find_if_not(outputs, &View::empty);
    if constexpr (requires { job.outputs; }) job.outputs = outputs;
    return job;
  }
};

}  // namespace tamis::detail
