// One output of any job, cell by cell, for the general methods.
#pragma once

#include "core/depth.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

template <class T>
TAMIS_HD T extremum_at(const Extremum& job, const Depth& depth, const Place& place) {
  const auto is_missing = [&](T sample) { return job.missing.of_bits(bits_as<Key<T>>(sample)); };
  T result = to_sample<T>(job.identity());
  for_each_cell<T>(job.stencil, depth, place, [&](int i, int j, T sample) {
    if (!job.mask.is_set(i, j) || is_missing(sample)) return;
    if (job.heights) sample = raised(sample, job.height_sign * job.heights.number(i, j));
    result = is_missing(result) ? sample
             : job.maximum      ? extremum<true>(result, sample)
                                : extremum<false>(result, sample);
  });
  return result;
}

}  // namespace tamis::detail
