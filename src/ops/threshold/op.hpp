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

  /// One for each image, that is.
  [[nodiscard]] TAMIS_HD bool writes_bytes_by_one_level() const {
    return bytes_of(dst.front.type) == 1 && (dst.front.channels == 1 || levels.view.depth == 0);
  }
};

template <>
Methods<Thresholding> cpu_methods();
template <>
Methods<Thresholding> cuda_methods();

}  // namespace tamis::detail
