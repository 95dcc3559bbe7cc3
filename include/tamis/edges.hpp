// Edges and corners. docs/edges.md has the error bounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/gradient.hpp"

namespace tamis {

/// What Canny's algorithm leaves open.
enum class CannyRules : std::uint8_t {
  /// Of two equal neighbours the left or upper one stays, and along a diagonal neither does. Magnitudes beyond the
  /// image are 0. The strongest channel is that with the greatest magnitude.
  opencv,
  /// Magnitudes are truncated to whole numbers of at most 32767, and replicated beyond dst. Equal neighbours all stay,
  /// and so does a magnitude of exactly `low`. The strongest channel is that with the greatest x^2 + y^2.
  npp,
};

TAMIS_API std::string_view name(CannyRules rules);

struct CannyOptions {
  double sigma = 0;  ///< Of a Gaussian blur that comes first, and is not rounded.
  Derivative kernel = Derivative::sobel;
  Norm norm = Norm::l2;
  CannyRules rules = CannyRules::opencv;
  double edge_value = 1;  ///< What dst gets on an edge, such as 255. It gets 0 elsewhere.
  Border border = Border::replicate;
  double border_value = 0;
  std::optional<Rect> region = {};  ///< The part of src to search, of dst's size. No chain is followed beyond it.
  bool skip_alpha = false;          ///< Leave src's last channel out.
};

/// Thin edges. A pixel is a candidate if its gradient's magnitude is above `low`, and above those of its two neighbours
/// in the gradient's direction. The edges are the 8-connected chains of candidates that have one above `high`.
///
/// The thresholds are for the kernel's plain sums, as `gradient` gives them without a spacing. Each pixel takes the
/// gradient of its strongest channel. dst has one channel of any type, and at most `max_region_pixels` in each image.
TAMIS_API void canny(ConstView src, View dst, double low, double high, const CannyOptions& options = {},
                     const Execution& execution = {});

struct HarrisOptions {
  Size window = {3, 3};
  double k = 0.04;
  Derivative kernel = Derivative::sobel;
  double scale = 1;
  Border border = Border::replicate;  ///< It extends the image, and then the gradient; a constant's gradient is 0.
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
};

/// scale x (XX YY - XY^2 - k (XX + YY)^2), which is positive at corners and negative along edges. XX, XY and YY are the
/// window's sums of the products of the kernel's plain sums along x and y. Each channel has its own response.
TAMIS_API void harris(ConstView src, View dst, const HarrisOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
