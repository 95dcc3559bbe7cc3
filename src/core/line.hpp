// The method `line`, for an image of one row or one column, which would leave all but a line of each tile idle.
//
// No sample moves. A column is seen as a row. An operation's line.hpp then merges the window's rows into one if it can,
// and the row is cut into pieces, which are seen as the rows of an ordinary image. A few columns that no window spans,
// as in a table of time series, are the channels of one.
#pragma once

#include <utility>

#include "core/cells.hpp"
#include "core/hand_on.hpp"

namespace tamis::detail {

/// Sees a column with no gaps as a row.
template <class AnyView>
void see_as_row(AnyView& view) {
  std::swap(view.size.width, view.size.height);
  view.row_stride = view.row_bytes();
}

/// Whether src is one row or one column, or has a few columns that `merge` into the channels of one.
bool has_the_shape_of_a_line(const Stencil& stencil, bool merge);
/// Whether images with that shape have src's channels, and unless they are a row, its width and no gaps.
bool lie_as_a_line(const JobImages& images);

template <class Job>
bool is_line(const Job& job) {
  return has_the_shape_of_a_line(job.stencil, treats_channels_alike(job)) && lie_as_a_line(JobImages::of(job));
}

/// The batch as one image, with a row for each of its own, which have no gaps.
JobImages stacked(JobImages images);

/// Turns a line that is a column on its side. If so, the job must transpose its cells.
bool turn_to_row(JobImages& images);

template <class Job>
bool turn_to_row(Job& job) {
  JobImages images = JobImages::of(job);
  const bool turns = turn_to_row(images);
  job = images.in(job);
  return turns;
}

/// Whether every row of the window sees the samples of src's one row.
inline bool rows_repeat(const Stencil& stencil) {
  return stencil.border != Border::constant && stencil.border != Border::ignore;
}

/// Leaves the window one row, which lies on src's.
inline void keep_one_row(Stencil& stencil) { stencil.window.height = 1, stencil.origin.y = 0; }

/// One row of a window's cells, which may be absent.
inline Cells one_row(Cells cells, std::int64_t y) {
  cells.data = advanced(cells.data, y * cells.y_step);
  cells.height = std::min(cells.height, 1);
  return cells;
}

/// Calls `work` for parts that together do what `row` does.
void fold_row(const JobImages& row, Call& call, const ImageWork& work);

/// The end of every operation's `line` method.
template <class Job>
bool run_row(const Job& job, Call& call) {
  fold_row(JobImages::of(job), call, [&](const JobImages& part) { hand_on("line", part.in(job), call); });
  return true;
}

}  // namespace tamis::detail
