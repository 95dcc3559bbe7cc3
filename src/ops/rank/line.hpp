// See core/line.hpp. A rectangle of equal rows holds each value as many times as it has rows.
#pragma once

#include "core/line.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail {

inline bool rank_on_line(const Ranking& given, Call& call) {
  Ranking job = given;
  if (turn_to_row(job.stencil)) job.mask = job.mask.transposed();
  if (rows_repeat(job.stencil) && !job.mask) {
    const auto rows = static_cast<int>(job.stencil.window.height);
    if (job.statistic.kind != Statistic::Kind::median) {
      const int rank = job.statistic.ranks(job.count).low / rows;
      job.statistic = {Statistic::Kind::rank, static_cast<double>(rank)};
    }
    job.count /= rows;
    keep_one_row(job.stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
