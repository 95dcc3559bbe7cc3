// Means and sums over a rectangle. dst may have any sample type.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/missing.hpp"
#include "tamis/view.hpp"

namespace tamis {

struct BoxOptions {
  Size window = {3, 3};
  std::optional<Point> anchor = {};  ///< The window cell that lies on the output pixel; by default size / 2.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};  ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;          ///< Leave dst's last channel unwritten.
  Missing missing = {};
};

/// dst(p) = the mean over cells i of src(p - anchor + i).
TAMIS_API void box(ConstView src, View dst, const BoxOptions& options = {}, const Execution& execution = {});

/// dst(p) = the sum over cells i of src(p - anchor + i).
TAMIS_API void box_sum(ConstView src, View dst, const BoxOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
