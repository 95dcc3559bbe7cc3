// See core/line.hpp. The mean of equal rows is the mean of one.
#pragma once

#include "core/line.hpp"
#include "ops/box/op.hpp"

namespace tamis::detail {

inline BoxSum on_a_row(BoxSum job) {
  turn_to_row(job);
  if (rows_repeat(job.stencil) && job.divisor == job.stencil.window.area()) {
    keep_one_row(job.stencil);
    job.divisor = job.stencil.window.width;
  }
  return job;
}

inline bool box_on_line(const BoxSum& job, Call& call) { return run_row(on_a_row(job), call); }

}  // namespace tamis::detail
