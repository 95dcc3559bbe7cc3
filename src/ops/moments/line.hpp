// See core/line.hpp. The sums of equal rows are multiples of one row's.
#pragma once

#include "core/line.hpp"
#include "ops/moments/op.hpp"

namespace tamis::detail {

inline bool moments_on_line(const Moments& given, Call& call) {
  Moments job = given;
  turn_to_row(job);
  // Harris's response is made of the sums themselves, and the other formulas of their means.
  if (job.stencil.border != Border::constant && !std::holds_alternative<formulas::Corner>(job.formula)) {
    if (auto* threshold = std::get_if<formulas::AboveMean>(&job.formula)) {
      threshold->margin /= static_cast<double>(job.stencil.window.height);
      if (!is_float(job.stencil.src.type)) threshold->margin = std::floor(threshold->margin);
    }
    keep_one_row(job.stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
