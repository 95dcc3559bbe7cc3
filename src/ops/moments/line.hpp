// See core/line.hpp. The sums of equal rows are multiples of one row's.
#pragma once

#include "core/line.hpp"
#include "ops/moments/op.hpp"

namespace tamis::detail {

inline bool moments_on_line(const Moments& given, Call& call) {
  Moments job = given;
  turn_to_row(job);
  const auto rows = static_cast<double>(job.stencil.window.height);
  const bool repeats = job.stencil.border != Border::constant;
  // Harris's response is made of the sums themselves, and the other formulas of their means. Its constant border is 0.
  if (auto* corner = std::get_if<formulas::Corner>(&job.formula)) {
    if (repeats) corner->scale *= rows * rows;
    keep_one_row(job.stencil);
  } else if (repeats) {
    if (auto* threshold = std::get_if<formulas::AboveMean>(&job.formula)) {
      threshold->margin /= rows;
      if (!is_float(job.stencil.src.type)) threshold->margin = std::floor(threshold->margin);
    }
    keep_one_row(job.stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
