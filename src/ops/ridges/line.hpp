// A column's ridges are those of the same samples in a row. See core/line.hpp.
#pragma once

#include "core/line.hpp"
#include "ops/ridges/op.hpp"

namespace tamis::detail {

inline Fit fit_column(const Ridges& job, const Call& /*call*/) {
  return fit_if(job.stencil.src.size.height > 1 && is_line(job));
}

inline bool ridges_as_row(const Ridges& column, Call& call) {
  Ridges row = column;
  turn_to_row(row);
  const Rect& measured = column.measured;
  row.measured = {measured.y, measured.x, measured.height, measured.width};
  hand_on("line", row, call);
  return true;
}

}  // namespace tamis::detail
