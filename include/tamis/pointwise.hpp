// Arithmetic on single samples, for the steps between filters. Images may have any sample types. They have one size
// and the same channels, and an input whose batch is 1 goes with every image of the others.
//
// A result is computed in double, or exactly if it is a difference of integers, then rounded and saturated to dst's
// type. CPU and GPU give the same bits.
#pragma once

#include <concepts>
#include <optional>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis {

struct SubtractOptions {
  Rounding rounding = Rounding::nearest_even;
  bool skip_alpha = false;  ///< Leave dst's last channel unwritten.
};

/// dst = a - b. An unsigned dst loses the negative differences.
TAMIS_API void subtract(ConstView a, ConstView b, View dst, const SubtractOptions& options = {},
                        const Execution& execution = {});

struct ScaleOptions {
  double factor = 1;
  double offset = 0;
  Rounding rounding = Rounding::nearest_even;
  bool skip_alpha = false;
};

/// dst = src x factor + offset. By default it only changes the sample type, and keeps every value that dst can hold.
TAMIS_API void scale(ConstView src, View dst, const ScaleOptions& options = {}, const Execution& execution = {});

/// An image, or one number that stands for all of its samples.
struct ImageOrNumber {
  template <std::convertible_to<ConstView> Pixels>
  ImageOrNumber(const Pixels& pixels) : image(static_cast<ConstView>(pixels)) {}
  ImageOrNumber(double value) : number(value) {}

  std::optional<ConstView> image;
  double number = 0;
};

struct WhereOptions {
  std::optional<Range> range = {};  ///< The condition's values that are true; by default all but 0.
  Rounding rounding = Rounding::nearest_even;
  bool skip_alpha = false;
};

/// dst = `if_true` where `condition` is true, and `if_false` elsewhere. A condition of one channel serves all channels.
TAMIS_API void where(ConstView condition, const ImageOrNumber& if_true, const ImageOrNumber& if_false, View dst,
                     const WhereOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
