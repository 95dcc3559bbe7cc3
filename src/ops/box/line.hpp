// See core/line.hpp. The mean of equal rows is the mean of one.
#pragma once

#include "core/line.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail {

inline bool box_on_line(const BoxSum& given, Call& call) {
  BoxSum job = given;
  turn_to_row(job);
  if (rows_repeat(job.stencil) && job.divisor == job.stencil.window.area()) {
    keep_one_row(job.stencil);
    job.divisor = job.stencil.window.width;
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
