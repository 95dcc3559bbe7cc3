// For the methods that compute nothing themselves: they give a job's images a better shape, and hand it on.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

struct Band;

/// Runs `job` by one of the methods that come after `method` in its list.
template <class Job>
void hand_on(std::string_view method, const Job& job, Call& call) {
  const Methods<Job> all = methods_on<Job>(call.device());
  run_best(Methods<Job>(std::ranges::find(all, method, &Method<Job>::name) + 1, all.end()), job, call);
}

/// All the images of a windowed job, whatever its operation. Those that are not empty count. A job that reads more than
/// its stencil has specialises `of` and `in`.
struct JobImages {
  Stencil stencil;  ///< Has src, and the epilogue's other image.
  std::array<View, 4> outputs;
  ConstView second = {};  ///< The windows lie on it as they do on src.
  double second_border_value = 0;
  std::array<ConstView, 3> inputs = {};  ///< Each has a pixel for each of dst's.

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
    if constexpr (requires { job.outputs; }) job.outputs = outputs;
    return job;
  }

  /// Those that write just this band.
  [[nodiscard]] JobImages within(const Band& band) const;

  /// `visit(image, border value)` for those that windows lie on.
  template <class Visit>
  void for_each_source(Visit visit) {
    visit(stencil.src, stencil.border_value);
    if (!second.empty()) visit(second, second_border_value);
  }

  /// `visit(image)` for the others that are read.
  template <class Visit>
  void for_each_input(Visit visit) {
    if (stencil.epilogue.reads_other()) visit(stencil.epilogue.other);
    for (ConstView& input : inputs) {
      if (!input.empty()) visit(input);
    }
  }

  /// The first is the stencil's dst.
  template <class Visit>
  void for_each_output(Visit visit) {
    for (View& output : outputs) {
      if (!output.empty()) visit(output);
    }
    stencil.dst = *std::ranges::find_if_not(outputs, &View::empty);
  }

  /// `visit(image)` for those that have dst's shape, or for all.
  template <class Visit>
  void for_each_like_dst(Visit visit) {
    for_each_input(visit);
    for_each_output(visit);
  }
  template <class Visit>
  void for_each(Visit visit) {
    for_each_source([&](ConstView& image, double /*border_value*/) { visit(image); });
    for_each_like_dst(visit);
  }

  template <class Test>
  [[nodiscard]] bool all(Test test) const {
    bool passes = true;
    JobImages(*this).for_each([&](const ConstView& image) { passes &= test(image); });
    return passes;
  }
};

bool is_same_view(const ConstView& a, const ConstView& b);

using ImageWork = std::function<void(const JobImages&)>;

/// Whether each channel of a job is computed from that channel alone, and by the same rule. An operation for which that
/// is not always so has an overload.
template <class Job>
bool treats_channels_alike(const Job& job) {
  return job.stencil.src.channels == job.stencil.dst.channels;
}

}  // namespace tamis::detail
