// The method `line`. Runs lie along x, so a column is seen as a row, whose pixels have the same order and neighbours.
#pragma once

#include <utility>

#include "core/line.hpp"
#include "ops/components/op.hpp"

namespace tamis::detail {

/// Calls `visit(image)` for all that the job has.
template <class Visit>
void for_each_image(Components& job, Visit visit) {
  visit(job.members.src.front);
  if (auto* goal = std::get_if<Labels>(&job.goal)) visit(goal->labels.front);
  if (auto* goal = std::get_if<FirstPixels>(&job.goal)) visit(goal->dst.front);
  if (auto* goal = std::get_if<Choice>(&job.goal))
    visit(goal->dst.front), visit(goal->marks.src.front), visit(goal->backdrop.front);
  if (auto* goal = std::get_if<Summits>(&job.goal))
    visit(goal->dst.front), visit(goal->terrain.heights.view.front), visit(goal->terrain.mask.view.front);
}

inline Fit fit_column(const Components& given, const Call& /*call*/) {
  if (given.pixels.width > 1 || given.pixels.height == 1) return Fit::unable;
  Components job = given;
  bool gapless = true;
  for_each_image(job,
                 [&](const ConstView& image) { gapless &= image.empty() || image.row_stride == image.pixel_bytes(); });
  return fit_if(gapless);
}

inline bool find_in_row(const Components& column, Call& call) {
  Components row = column;
  std::swap(row.pixels.width, row.pixels.height);
  for_each_image(row, [](auto& image) { see_as_row(image); });
  if (auto* choice = std::get_if<Choice>(&row.goal)) std::swap(choice->seed.x, choice->seed.y);
  if (auto* summits = std::get_if<Summits>(&row.goal)) std::swap(summits->spacing.x, summits->spacing.y);
  hand_on("line", row, call);
  return true;
}

}  // namespace tamis::detail
