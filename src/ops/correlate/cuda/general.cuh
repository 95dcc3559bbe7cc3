// The definition, one sample at a time, in arithmetic wide enough for any weights.
#pragma once

#include "cuda/samples.cuh"
#include "ops/correlate/op.hpp"

namespace tamis::detail::gpu {

template <class T, class ForEachCell>
__device__ void sum_exactly(const Correlation& job, ForEachCell for_each_cell, void* out) {
  const Stencil& stencil = job.stencil;
  const bool separable = job.separable();
  const auto weight = [&](int i, int j) { return job.weights.at<std::int32_t>(i, separable ? 0 : j); };
  const auto row_weight = [&](int j) { return separable ? job.along_y.at<std::int32_t>(j) : 1; };
  if constexpr (is_wide_integer(type_of<T>)) {
    WideSum sum;
    Int128 row = 0;
    for_each_cell([&](int i, int j, T sample) {
      row += Int128{weight(i, j)} * sample;
      if (i == job.weights.width - 1) sum.add(row, row_weight(j)), row = 0;
    });
    sum.store(stencil.result, out, job.divisor, stencil.rounding);
  } else {
    Int128 sum = 0;
    for_each_cell([&](int i, int j, T sample) {
      sum += Int128{std::int64_t{weight(i, j)} * row_weight(j)} * static_cast<std::int64_t>(sample);
    });
    store_quotient(stencil.result, out, sum, job.divisor, stencil.rounding);
  }
}

template <class T, class ForEachCell>
__device__ void sum_in_doubles(const Correlation& job, ForEachCell for_each_cell, void* out) {
  const bool separable = job.separable();
  double sum = 0;
  double rows = 0;  // A separable kernel weighs each row's sum, as the other methods do.
  for_each_cell([&](int i, int j, T sample) {
    sum = fma(job.weights.number(i, separable ? 0 : j), static_cast<double>(value_of(sample)), sum);
    if (separable && i == job.weights.width - 1) rows = fma(job.along_y.number(j), sum, rows), sum = 0;
  });
  if (separable) sum = rows;
  if (job.divisor != 1) sum /= static_cast<double>(job.divisor);
  store_number(job.stencil.result, out, sum, job.stencil.rounding);
}

/// Writes one sample of the stencil's `result` type to `out`. `for_each_cell(visit)` calls `visit(i, j, sample)` for
/// the cells of its window, row by row. A small kernel that falls back on this names its `Sum`: int if its jobs are
/// exact, and float if they are not.
template <class T, class Sum = double, class ForEachCell>
__device__ void correlate_cells(const Correlation& job, ForEachCell for_each_cell, void* out) {
  // Wide lanes hold integers as doubles.
  if constexpr (!std::is_same_v<Sum, float> && (!FloatSample<T> || std::is_same_v<T, double>)) {
    if (std::is_same_v<Sum, int> || job.exact()) return sum_exactly<T>(job, for_each_cell, out);
  }
  sum_in_doubles<T>(job, for_each_cell, out);
}

}  // namespace tamis::detail::gpu
