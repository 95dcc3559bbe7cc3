// The method `line`, for an image of one row or one column, which would leave all but a line of each tile idle.
//
// No sample moves. A column is seen as a row. An operation's line.hpp then merges the window's rows into one if it can,
// and the row is cut into pieces, which are seen as the rows of an ordinary image.
#pragma once

#include <functional>

#include "core/hand_on.hpp"

namespace tamis::detail {

/// Whether src is one row, or one column with no gaps, and the other images are the same.
bool is_line(const Stencil& stencil);

/// The batch as one image, with a row for each of its own, which have no gaps.
Stencil stacked(Stencil stencil);

/// Turns a line that is a column on its side. If so, the job must transpose its cells.
bool turn_to_row(Stencil& stencil);

/// Whether every row of the window sees the samples of src's one row.
inline bool rows_repeat(const Stencil& stencil) {
  return stencil.border != Border::constant && stencil.border != Border::ignore;
}

/// Leaves the window one row, which lies on src's.
inline void keep_one_row(Stencil& stencil) { stencil.window.height = 1, stencil.origin.y = 0; }

/// Calls `work` for stencils that together do what `row` does.
void fold_row(const Stencil& row, Call& call, const std::function<void(const Stencil&)>& work);

/// The end of every operation's `line` method.
template <class Job>
bool run_row(Job job, Call& call) {
  fold_row(Stencil(job.stencil), call, [&](const Stencil& part) {
    job.stencil = part;
    hand_on("line", job, call);
  });
  return true;
}

}  // namespace tamis::detail
