// The method `folded`, for images whose rows are too short to repay a vector loop: many of them become the channels of
// one image, which another method filters. A tall image is first cut into bands, and a volume into slices. Channels are
// independent, so the results have the same bits as without it.
#pragma once

#include "core/hand_on.hpp"

namespace tamis::detail::cpu {

/// So many rows of src make so many of dst. The window of dst's row y starts at y / dst x src, plus the origin.
struct RowScale {
  std::int64_t src = 1;
  std::int64_t dst = 1;

  [[nodiscard]] std::int64_t in_src(std::int64_t y) const { return y / dst * src; }
};

Fit fit_folded(const Stencil& stencil, RowScale scale = {});
/// Whether strips are quicker, for a job that both take.
bool strips_beat_folding(const Stencil& stencil);

/// Runs a job on other images than its own.
using RunPart = std::function<void(const JobImages& images, Call& call)>;

void fold(const JobImages& images, Call& call, const RunPart& run_part, RowScale scale = {});

/// How many images like src to fold into one: no more than are `affordable`, and otherwise at least `least`.
std::int64_t images_to_fold(const Stencil& stencil, double affordable, std::int64_t least = 0);

/// Roughly the working memory for each image that is folded: so many `copies` of its pixels in all the job's images,
/// and its part of another method's ring.
double bytes_to_fold(const JobImages& images, int copies);

/// `fit_folded` and `fold` for a stencil that has a depth.
Fit fit_folded_slices(const Stencil& stencil, bool is_narrow);
void fold_slices(const JobImages& images, Call& call, const RunPart& run_part);

template <class Job>
inline constexpr Method<Job> folded{
    "folded",
    [](const Job& job, const Call& /*call*/) {
      return treats_channels_alike(job) ? fit_folded(job.stencil) : Fit::unable;
    },
    [](const Job& job, Call& call) {
      fold(JobImages::of(job), call, [&](const JobImages& part, Call& own) { hand_on("folded", part.in(job), own); });
      return true;
    },
    with_volumes};

/// The same for a list in which strips follow.
template <auto FitStrips, class Job>
inline constexpr Method<Job> folded_or_strips{
    "folded",
    [](const Job& job, const Call& call) {
      const Fit fit = folded<Job>.fit(job, call);
      const bool yields = fit == Fit::preferred && strips_beat_folding(job.stencil) && FitStrips(job, call) == fit;
      return yields ? Fit::able : fit;
    },
    folded<Job>.run, with_volumes};

}  // namespace tamis::detail::cpu
