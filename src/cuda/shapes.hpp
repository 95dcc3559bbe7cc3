// The methods for images whose shape suits no tile. They come before the tiled ones in every windowed operation's list.
//
// `line` is in core/line.hpp. `planar` and `mosaic` copy a job's images into scratch in a better shape, hand the job
// on, and copy its results back, so they are worth three launches and two more trips through memory.
#pragma once

#include "core/line.hpp"
#include "core/planar.hpp"
#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Whether a line has enough samples to repay the launches.
bool is_long_line(const Stencil& stencil, const Call& call);

/// Of the scratch that is left, what a job's images may take in their new shape. The job itself may want the rest.
inline constexpr double rearranged_share = 0.75;

/// What an operation's usual method spends on an image.
struct Effort {
  std::int64_t steps;        ///< For one output, in multiply-adds.
  int least_busy_width = 0;  ///< It takes as long for narrower rows, if that is more than for a tile.
};

/// Small images, or the pieces of a low or narrow one, side by side in one large image, each with its halo.
Fit fit_mosaic(const Stencil& stencil, const Call& call, Effort effort);
bool in_mosaic(const JobImages& images, Call& call, const ImageWork& work);

template <auto Run, class Job>
inline constexpr Method<Job> line_method{"line",
                                         [](const Job& job, const Call& call) {
                                           return is_line(job) ? fit_if(true, is_long_line(job.stencil, call))
                                                               : Fit::unable;
                                         },
                                         Run};

template <class Job>
bool run_planar(const Job& job, Call& call) {
  return in_planes(JobImages::of(job), call, rearranged_share,
                   [&](const JobImages& moved) { hand_on("planar", moved.in(job), call); });
}

template <class Job>
inline constexpr Method<Job> planar_method{"planar",
                                           [](const Job& job, const Call& call) {
                                             return treats_channels_alike(job) ? fit_planar(job.stencil, call)
                                                                               : Fit::unable;
                                           },
                                           run_planar<Job>};

/// `Steps(job)` gives the `Effort`, or just its steps.
template <auto Steps, class Job>
inline constexpr Method<Job> mosaic_method{
    "mosaic", [](const Job& job, const Call& call) { return fit_mosaic(job.stencil, call, Effort{Steps(job)}); },
    [](const Job& job, Call& call) {
      return in_mosaic(JobImages::of(job), call,
                       [&](const JobImages& moved) { hand_on("mosaic", moved.in(job), call); });
    }};

}  // namespace tamis::detail::gpu
