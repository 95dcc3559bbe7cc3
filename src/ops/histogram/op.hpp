// Counts samples in bins, and finds where to split them. A plane is one channel of one image, and planes are numbered
// image by image.
#pragma once

#include "core/absence.hpp"
#include "core/steps/step.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

/// Outputs that are not wanted are empty. `level` is Otsu's, and goes with no other.
struct Binning {
  Lattice pixels;
  OrdinalView src;
  std::optional<Range> range = {};
  View counts = {};
  View limits = {};
  View level = {};
  MissingTest is_missing = {};
};

/// Otsu's method on given counts.
struct Splitting {
  ConstView counts;
  View bin;
};

template <>
Methods<Binning> cpu_methods();
template <>
Methods<Binning> cuda_methods();
template <>
Methods<Splitting> cpu_methods();
template <>
Methods<Splitting> cuda_methods();

}  // namespace tamis::detail
