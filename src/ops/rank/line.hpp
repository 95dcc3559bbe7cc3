// See core/line.hpp. A rectangle of equal rows holds each value as many times as it has rows. The rows of another
// window become its slices, over a volume that has only one.
#pragma once

#include "core/depth.hpp"
#include "core/line.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail {

inline Ranking on_a_row(Ranking job) {
  if (turn_to_row(job)) job.mask = job.mask.transposed();
  if (rows_repeat(job.stencil) && !job.mask) {
    const auto rows = static_cast<int>(job.stencil.window.height);
    if (job.statistic.kind != Statistic::Kind::median) {
      const int rank = job.statistic.ranks(job.count).low / rows;
      job.statistic = {Statistic::Kind::rank, static_cast<double>(rank)};
    }
    job.count /= rows;
    keep_one_row(job.stencil);
  }
  return job;
}

inline bool rank_on_line(const Ranking& given, Call& call) {
  Ranking job = on_a_row(given);
  Stencil& stencil = job.stencil;
  const Depth depth{static_cast<int>(stencil.window.height), stencil.border, stencil.border, stencil.origin.y};
  // The methods for volumes are slow for more cells, and a GPU's have no room for a large window.
  constexpr int most_cells = 225;
  constexpr Size most_on_gpu{128, 15};
  const bool has_room = depth.window <= most_on_gpu.height && stencil.window.width <= most_on_gpu.width;
  const bool suits_them = job.most_cells() <= most_cells && (!call.on_gpu() || has_room);
  if (depth.window > 1 && suits_them) stencil.depth = &depth, stencil.origin.y = 0;
  return run_row(job, call);
}

}  // namespace tamis::detail
