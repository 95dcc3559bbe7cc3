// Filters that see an image as a landscape: its reconstruction from markers, its peaks and its basins.
//
// tamis/regions.hpp defines `connectivity`, and its limits and promises hold here. A path goes from neighbour to
// neighbour, and never through a wall: a NaN, or a pixel where the option `mask`, of any type, is 0.
#pragma once

#include <optional>

#include "tamis/regions.hpp"

namespace tamis {

struct ReconstructOptions {
  int connectivity = 1;
  bool by_erosion = false;  ///< Exchange "greatest" and "least".
};

/// Dilates `marker` under `mask` until nothing changes. dst is the greatest, over paths to the pixel, of the least of
/// the marker at the path's start and the mask along it. It is NaN where either image is. All three have one type.
TAMIS_API void reconstruct(ConstView marker, ConstView mask, View dst, const ReconstructOptions& options = {},
                           const Execution& execution = {});

struct LocalMaximaOptions {
  std::optional<int> connectivity = {};  ///< By default the greatest.
  /// A maximum counts only if every path from it to a higher pixel falls by at least this much. Equal maxima with less
  /// of a dip between them count once.
  double prominence = 0;
  /// Of the maxima that count so far, drop each that has another nearer than this, which is higher, or as high and
  /// first.
  double min_distance = 0;
  Spacing spacing = {};  ///< For `min_distance`.
  std::optional<ConstView> mask = {};
};

/// dst = 1 at the first pixel of each plateau that has no higher neighbour, and 0 elsewhere. dst has any type.
TAMIS_API void local_maxima(ConstView src, View dst, const LocalMaximaOptions& options = {},
                            const Execution& execution = {});

struct WatershedOptions {
  int connectivity = 1;
  bool invert = false;  ///< Turn src upside down, to grow from its peaks, as a distance map needs.
  std::optional<ConstView> mask = {};
};

/// Grows the pixels of `markers` that are not 0 into basins. Markers are integers, and dst has their type. `boolean`
/// markers are first numbered as by `label`, and dst then has any integer type.
///
/// A pixel's level is the least, over paths from any marker, of the path's greatest sample. A marker keeps its label.
/// Any other pixel takes that of the neighbour with the lowest level; then with the fewest steps since the level last
/// rose; then the first. Walls, and pixels that no path reaches, get 0.
TAMIS_API void watershed(ConstView src, ConstView markers, View dst, const WatershedOptions& options = {},
                         const Execution& execution = {});

}  // namespace tamis
