// Compares each sample with its channel's level, exactly.
#pragma once

#include "core/absence.hpp"
#include "core/steps/step.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

struct Thresholding {
  Lattice pixels;
  OrdinalView src;
  volume::View dst;
  OrdinalView levels = {};  ///< 1x1, or empty for `level`.
  double level = 0;
  bool below = false;
  MissingTest is_missing = {};
};

template <>
Methods<Thresholding> cpu_methods();
template <>
Methods<Thresholding> cuda_methods();

}  // namespace tamis::detail
