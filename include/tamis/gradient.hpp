// Both derivatives of an image, and their length and direction, from one read of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/execution.hpp"
#include "tamis/missing.hpp"
#include "tamis/view.hpp"

namespace tamis {

/// The weights along the derivative's axis, and across it.
enum class Derivative : std::uint8_t {
  sobel,    ///< (-1, 0, 1) and (1, 2, 1). A slope of 1 gives 8.
  scharr,   ///< (-1, 0, 1) and (3, 10, 3). A slope of 1 gives 32.
  prewitt,  ///< (-1, 0, 1) and (1, 1, 1). A slope of 1 gives 6.
  sobel5,   ///< (-1, -2, 0, 2, 1) and (1, 4, 6, 4, 1). A slope of 1 gives 128.
};

enum class Norm : std::uint8_t {
  l2,  ///< The root of the sum of the squares.
  l1,  ///< The sum of the magnitudes.
};

TAMIS_API std::string_view name(Derivative derivative);
TAMIS_API std::string_view name(Norm norm);

struct GradientOptions {
  Derivative kernel = Derivative::sobel;
  Norm norm = Norm::l2;  ///< Of `magnitude`.
  /// If given, x and y are slopes: the change in value for each unit of length. A negative spacing reverses its axis,
  /// as on a map whose rows run southward. Without it they are the kernel's plain sums.
  std::optional<Spacing> spacing = {};
  /// The outputs have one channel, which at each pixel is that of the first channel with the greatest x^2 + y^2.
  bool steepest_channel = false;
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};  ///< The part of src to filter, of the outputs' size; by default all of it.
  bool skip_alpha = false;          ///< Leave src's last channel out, and the outputs' unwritten if they have it.
  Missing missing = {};
};

/// At least one of these, of any sample types, and apart from each other.
struct GradientOutputs {
  std::optional<View> x = {};  ///< Positive where values grow to the right.
  std::optional<View> y = {};  ///< Positive where values grow downward.
  std::optional<View> magnitude = {};
  std::optional<View> angle = {};  ///< atan2(y, x), in radians from -pi to pi; 0 where both are 0.
};

TAMIS_API void gradient(ConstView src, const GradientOutputs& outputs, const GradientOptions& options = {},
                        const Execution& execution = {});

}  // namespace tamis
