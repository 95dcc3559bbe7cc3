// See core/line.hpp. The equal rows of a rectangle multiply all weights alike. Under `ignore`, only one row counts.
#pragma once

#include "core/line.hpp"
#include "ops/bilateral/op.hpp"

namespace tamis::detail {

inline bool bilateral_on_line(const BilateralMean& given, Call& call) {
  BilateralMean job = given;
  Cells& mask = job.mask;
  if (turn_to_row(job)) mask = mask.transposed(), std::swap(job.space_falloff.x, job.space_falloff.y);
  // An infinite channel is NaN away from its copy in another row, which spoils those that are joint with it.
  const bool copies_weigh_alike = job.joint_channels == 1 || !is_float(job.stencil.src.type);
  if (job.stencil.border == Border::ignore || (rows_repeat(job.stencil) && !mask && copies_weigh_alike)) {
    mask = one_row(mask, mask.height / 2);
    keep_one_row(job.stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
