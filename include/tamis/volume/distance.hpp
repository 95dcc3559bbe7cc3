// The exact Euclidean distance transform of volumes. tamis/distance.hpp defines the options of the same names.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/volume/view.hpp"

namespace tamis::volume {

struct DistanceOptions {
  Range sites = {0, 0};  ///< The samples that distances are measured to.
  Spacing spacing = {};
  std::optional<double> max_distance = {};
  bool signed_distance = false;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};  ///< The voxels to report on; sites anywhere in src count.
  bool by_value = false;
};

/// At least one of these, and apart from each other. A voxel with no site gets +Inf (an integer type's maximum) and
/// (-1, -1, -1).
struct DistanceOutputs {
  std::optional<View> distance = {};  ///< One channel of any type.
  std::optional<View> squared = {};   ///< One channel of any type; `i64` is exact at any size.
  std::optional<View> nearest = {};   ///< The site's (x, y, z) in src: three channels of `i32`, or `i16` if they fit.
};

/// src has one channel.
TAMIS_API void distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options = {},
                                  const Execution& execution = {});
TAMIS_API void distance_transform(ConstView src, View distance, const DistanceOptions& options = {},
                                  const Execution& execution = {});

}  // namespace tamis::volume
