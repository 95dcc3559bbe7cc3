// A table with a line for each label. The limits and promises of tamis/regions.hpp hold here.
#pragma once

#include <optional>
#include <vector>

#include "tamis/regions.hpp"

namespace tamis {

/// The table's columns, of which at least one is given. Each is a view of any type with a pixel for each label from 1,
/// so their common width is the greatest label that is measured. They have the labels' batch.
///
/// A point has the channels x, y and, in a volume, z. A label with no pixel has an area, a box and a sum of 0, places
/// of -1, and otherwise NaN, which an integer type stores as 0.
struct MeasureOutputs {
  std::optional<View> area = {};      ///< The number of pixels, times the size of one.
  std::optional<View> box = {};       ///< In pixels. Its channels are the fields of a `Rect`, or of a `Cuboid`.
  std::optional<View> centroid = {};  ///< A point, times the spacing.

  // These need an image, and have a row for each of its channels. A NaN in a label makes them NaN, and the places its
  // first NaN's.

  /// Exact for integers. For floats, each sample is first rounded to 2^-62 of the label's greatest magnitude, or finer.
  std::optional<View> sum = {};
  std::optional<View> mean = {};
  std::optional<View> variance = {};  ///< The mean square of the differences from the mean.
  std::optional<View> minimum = {};
  std::optional<View> maximum = {};
  std::optional<View> minimum_at = {};  ///< The first such point, in pixels.
  std::optional<View> maximum_at = {};
  std::optional<View> weighted_centroid = {};  ///< A point, times the spacing; NaN if the sum is 0 or not finite.
  std::optional<View> percentiles = {};        ///< A channel for each of the option's.
  std::optional<View> count = {};              ///< How many of the label's samples are not missing.
};

struct MeasureOptions {
  std::optional<ConstView> image = {};  ///< Of the labels' size and batch, with any type and channels.
  Spacing spacing = {};
  std::vector<double> percentiles = {};  ///< From 0 to 100. They interpolate between the two nearest samples.
  /// The image's samples that equal this are left out of its columns, though not of the area, the box and the centroid.
  /// NaN stands for every NaN.
  std::optional<long double> missing = {};
};

/// `labels` has an integer type. Pixels whose label has no line in the table do not count.
TAMIS_API void measure(ConstView labels, const MeasureOutputs& outputs, const MeasureOptions& options = {},
                       const Execution& execution = {});

}  // namespace tamis
