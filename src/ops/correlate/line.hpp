// See core/line.hpp. Over equal rows, each column of weights counts as its sum.
#pragma once

#include <vector>

#include "core/line.hpp"
#include "ops/correlate/op.hpp"

namespace tamis::detail {

/// Its rows are not yet merged.
inline Correlation on_a_row(Correlation job) {
  if (turn_to_row(job)) {
    if (job.separable())
      std::swap(job.weights, job.along_y);
    else
      job.weights = job.weights.transposed();
  }
  return job;
}

inline bool correlate_on_line(const Correlation& given, Call& call) {
  Correlation job = on_a_row(given);
  const Cells columns = job.separable() ? job.along_y.transposed() : job.weights;
  if (!rows_repeat(job.stencil) || columns.on_gpu) return run_row(job, call);

  // An infinite sample gives a NaN under weights of both signs, or of which some are 0. Their sum shows that
  // only if it is 0.
  bool merges = true;
  std::vector<double> sums(columns.width);
  std::vector<std::int32_t> whole_sums(columns.width);
  for (int x = 0; x < columns.width; ++x) {
    int signs = 0;
    for (int y = 0; y < columns.height; ++y) {
      const double weight = columns.number(x, y);
      sums[x] += weight;
      signs += int{weight > 0} - int{weight < 0};
    }
    merges &= !is_float(job.stencil.src.type) || std::abs(signs) == columns.height || sums[x] == 0;
    whole_sums[x] = to_sample<std::int32_t>(sums[x]);
    merges &= job.exact() ? whole_sums[x] == sums[x] : std::isfinite(sums[x]);
  }
  if (merges) {
    (job.separable() ? job.along_y : job.weights) = job.exact()
                                                        ? Cells::dense(whole_sums.data(), Type::i32, columns.width, 1)
                                                        : Cells::dense(sums.data(), Type::f64, columns.width, 1);
    keep_one_row(job.stencil);
  }
  return run_row(job, call);
}

}  // namespace tamis::detail
