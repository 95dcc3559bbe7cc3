// Fills a table with a line for each label.
#pragma once

#include "core/absence.hpp"
#include "core/steps/step.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

/// The columns are those of `MeasureOutputs`, and empty if they are not wanted.
struct Measurement {
  Lattice pixels;
  OrdinalView labels;
  std::int64_t lines = 0;  ///< For each image.
  OrdinalView image = {};
  volume::Spacing spacing = {};
  std::span<const double> percents = {};  ///< On the host.

  View area, box, centroid;
  View sum, mean, variance, minimum, maximum, minimum_at, maximum_at, weighted_centroid, percentiles, count;
  MissingTest is_missing = {};  ///< For the image.
};

template <>
Methods<Measurement> cpu_methods();
template <>
Methods<Measurement> cuda_methods();

}  // namespace tamis::detail
