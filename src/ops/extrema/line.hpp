// See core/line.hpp. Of equal rows, a column counts if any of its cells is set. Under `ignore`, only one row counts.
#pragma once

#include <vector>

#include "core/line.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

inline bool extremum_on_line(const Extremum& given, Call& call) {
  Extremum job = given;
  Stencil& stencil = job.stencil;
  if (turn_to_row(job)) job.mask = job.mask.transposed(), job.heights = job.heights.transposed();

  const std::int64_t own_row = -stencil.origin.y;
  const auto has_a_cell = [&](int y) {  // The CPU's methods count on one.
    bool found = !job.mask || job.mask.on_gpu;
    for (int x = 0; x < job.mask.width && !found; ++x) found = job.mask.is_set(x, y);
    return found;
  };
  std::vector<std::uint8_t> columns;
  if (job.ignores_border() && own_row >= 0 && own_row < stencil.window.height &&
      has_a_cell(static_cast<int>(own_row))) {
    job.mask = one_row(job.mask, own_row);
    job.heights = one_row(job.heights, own_row);
    keep_one_row(stencil);
  } else if (rows_repeat(stencil) && !job.heights && !job.mask.on_gpu) {
    columns.resize(job.mask.width);
    for (int y = 0; y < job.mask.height; ++y) {
      for (int x = 0; x < job.mask.width; ++x) columns[x] |= job.mask.at<std::uint8_t>(x, y);
    }
    const bool is_full = std::ranges::count(columns, 0) == 0;
    job.mask = is_full ? Cells{} : Cells::dense(columns.data(), Type::u8, job.mask.width, 1);
    keep_one_row(stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
