// The exact Euclidean distance transform.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

struct DistanceOptions {
  Range sites = {0, 0};  ///< The samples that distances are measured to.
  Spacing spacing = {};
  /// A pixel whose nearest site is farther than this has none. The two are compared as a float `distance` stores them.
  std::optional<double> max_distance = {};
  /// On a site, measure to the nearest pixel that is not one, and negate `distance` and `squared`.
  bool signed_distance = false;
  Rounding rounding = Rounding::nearest_even;  ///< For integer outputs.
  std::optional<Rect> region = {};             ///< The pixels to report on; sites anywhere in src count.
  /// Off the sites, measure to the nearest pixel of any other value. That gives every label of a label image its own
  /// distance map. All NaNs are one value.
  bool by_value = false;
};

/// At least one of these, and apart from each other. A pixel with no site gets +Inf (an integer type's maximum) and
/// (-1, -1).
struct DistanceOutputs {
  std::optional<View> distance = {};  ///< One channel of any type.
  std::optional<View> squared = {};   ///< One channel of any type; `i64` is exact at any size.
  std::optional<View> nearest = {};   ///< The site's (x, y) in src: two channels of `i32`, or of `i16` if they fit.
};

/// src has one channel.
TAMIS_API void distance_transform(ConstView src, const DistanceOutputs& outputs, const DistanceOptions& options = {},
                                  const Execution& execution = {});
TAMIS_API void distance_transform(ConstView src, View distance, const DistanceOptions& options = {},
                                  const Execution& execution = {});

/// Counts the samples in `range`, for each channel of each image. `counts` is 1x1, `i32` (saturating) or `i64`,
/// with src's channels and batch.
TAMIS_API void count_in_range(ConstView src, View counts, Range range, const Execution& execution = {});

}  // namespace tamis
