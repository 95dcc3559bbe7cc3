// The bilateral filter of volumes. tamis/adaptive.hpp defines it and its options.
#pragma once

#include <optional>

#include "tamis/gradient.hpp"
#include "tamis/missing.hpp"
#include "tamis/volume/mask.hpp"

namespace tamis::volume {

struct BilateralOptions {
  Mask window = {5, 5, 5};
  PerAxis<double> sigma_space = 1;  ///< In voxels.
  double sigma_range = 1;
  Norm norm = Norm::l2;
  bool per_channel = false;
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void bilateral(ConstView src, View dst, const BilateralOptions& options = {},
                         const Execution& execution = {});

}  // namespace tamis::volume
