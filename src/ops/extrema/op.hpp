// Minima and maxima under a mask.
#pragma once

#include "core/absence.hpp"
#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// One pass of morphology: the least or greatest over set cells i of src(p + origin + i) + height_sign x height(i).
/// A grey sum is taken in double and rounded once.
struct Extremum {
  Stencil stencil;  ///< Only a grey mask has the border `ignore`: for a flat one it is the constant identity.
  bool maximum;
  Cells mask = {};     ///< Absent for a full rectangle.
  Cells heights = {};  ///< Absent for a flat mask.
  int height_sign = 1;
  MissingTest missing = {};  ///< Only for a flat mask, and its `value` must be exact. Such samples do not count.

  [[nodiscard]] Type unrounded_type() const { return stencil.src.type; }
  /// Whether the host sees finite heights that are the same upside down, as a ball's are. Two rows of samples that get
  /// the same heights can be compared first, which halves the sums. If the rows are those of several `slices`, it is
  /// each slice that is turned.
  [[nodiscard]] bool has_mirrored_heights(int slices = 1) const;
  /// The result for a window in which no cell counts.
  [[nodiscard]] TAMIS_HD double identity() const {
    if (missing) return missing.value;
    return maximum ? limits_of(stencil.src.type).low : limits_of(stencil.src.type).high;
  }
  /// Whether the cells beyond the image do not count.
  [[nodiscard]] bool ignores_border() const;
  /// Whether a pixel is its window's middle cell.
  [[nodiscard]] bool is_centred() const {
    return stencil.window == Size{1 - 2 * stencil.origin.x, 1 - 2 * stencil.origin.y};
  }
};

template <>
Methods<Extremum> cpu_methods();
template <>
Methods<Extremum> cuda_methods();

}  // namespace tamis::detail
