// The methods that give images a better shape, for work that has no list of its own to put them in.
#pragma once

#include "core/line.hpp"

namespace tamis::detail {

/// `work` must treat all channels alike. It may be called for several parts at once, each with a call of its own.
struct Reshaping {
  Stencil stencil;
  std::int64_t steps;  ///< A guess at one output's multiply-adds.
  std::function<void(const Stencil&, Call&)> work;
  /// Of the samples present. With a small window, those have methods that take small images as they are.
  bool is_separable_sum = false;
};

/// The method `line`. Only the work knows its cells, so no column is turned, and no rows of a window are merged. It may
/// copy each piece with its halo, so the window should be no longer than a piece.
inline constexpr Method<Reshaping> as_rows{
    "line",
    [](const Reshaping& job, const Call& /*call*/) {
      const Stencil& row = job.stencil;
      return fit_if(row.src.size.height == 1 && row.window.height == 1 && row.origin.y == 0 && is_line(job),
                    row.window.width * row.window.width <= row.dst.size.width);
    },
    run_row<Reshaping>};

/// The last of each list.
inline constexpr Method<Reshaping> as_it_is{
    "general", nullptr, [](const Reshaping& job, Call& call) { return job.work(job.stencil, call), true; }};

template <>
Methods<Reshaping> cpu_methods();
template <>
Methods<Reshaping> cuda_methods();

/// False, with nothing done, if the images are best as they are, or too small for that to matter.
inline bool run_reshaped(const Reshaping& job, Call& call) {
  constexpr std::int64_t least_outputs = 100'000;
  const Methods<Reshaping> all = methods_on<Reshaping>(call.device());
  const Methods<Reshaping> shapes = all.first(all.size() - 1);
  const bool wanted = forced_method().empty()
                          ? output_count(job.stencil) > least_outputs
                          : std::ranges::find(shapes, forced_method(), &Method<Reshaping>::name) != shapes.end();
  return wanted && !job.stencil.empty() && run_best(shapes, job, call);
}

}  // namespace tamis::detail
