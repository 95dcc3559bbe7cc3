// Filters that adapt to each window's content: three that smooth but keep edges, and a threshold. dst may have any
// sample type. docs/edges.md has the error bounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tamis/gradient.hpp"
#include "tamis/mask.hpp"
#include "tamis/missing.hpp"

namespace tamis {

struct BilateralOptions {
  Mask window = {5, 5};                      ///< It is centred, and its middle cell counts even if it is not set.
  double sigma_space = 1;                    ///< In pixels.
  std::optional<double> sigma_space_y = {};  ///< By default `sigma_space`.
  double sigma_range = 1;                    ///< In the samples' units.
  Norm norm = Norm::l2;                      ///< Of the difference between two pixels of several channels.
  bool per_channel = false;                  ///< Filter each channel alone instead.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;  ///< Leave src's last channel out, and dst's unwritten.
  Missing missing = {};
};

/// The window's mean, with the weight exp(-d^2 / 2 sigma_space^2 - v^2 / 2 sigma_range^2) for a pixel that lies d from
/// the centre and differs from it by v. A flat image stays exactly as it is.
///
/// Missing samples have no weight, and stay missing whatever `missing.keep` is. Where channels are compared together,
/// two pixels count for each other only if they lack the same ones.
TAMIS_API void bilateral(ConstView src, View dst, const BilateralOptions& options = {},
                         const Execution& execution = {});

struct GuidedOptions {
  Size window = {5, 5};
  double epsilon = 1;  ///< In the guide's units, squared. Windows with much less variance than this become flat.
  /// It extends both images, and then a and b. Beyond a constant border, they are those of a flat image.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// Smooths src but keeps the edges of `guide`, which may be src itself (He, Sun and Tang). Each window fits src by
/// a x guide + b, with a = covariance / (the guide's variance + epsilon), and a pixel gets the mean of the fits of the
/// windows that hold it. The guide has src's size and any type. It may have one channel, or one image, for all.
///
/// With `missing`, a window fits the pixels that are present in both images, and has no fit if there are none. An
/// output is missing if its guide is, or if no window has a fit. In a guide of another type than src's, the missing
/// value is NaN, so that a photograph's black can guide a depth map whose 0 is missing.
TAMIS_API void guided(ConstView src, ConstView guide, View dst, const GuidedOptions& options = {},
                      const Execution& execution = {});

struct WienerOptions {
  Size window = {5, 5};
  double noise = 1;  ///< The noise's variance, in the samples' units squared.
  std::optional<Point> anchor = {};
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  std::vector<double> channel_noise = {};  ///< Instead of `noise`: one for each of up to four filtered channels.
  bool report_variance = false;            ///< A channel whose noise is 0 gets v, from which to choose one.
};

/// m + (1 - noise / v) x (src - m), for the window's mean m and variance v; or just m where v is at most the noise.
TAMIS_API void wiener(ConstView src, View dst, const WienerOptions& options = {}, const Execution& execution = {});

/// The level that a window gives.
enum class LocalLevel : std::uint8_t {
  mean,
  gaussian,  ///< Its mean with Gaussian weights.
  sauvola,   ///< mean x (1 + k x (standard deviation / r - 1)), for dark print on light paper.
};

TAMIS_API std::string_view name(LocalLevel level);

struct LocalThresholdOptions {
  Size window = {15, 15};
  LocalLevel level = LocalLevel::mean;
  double offset = 0;                 ///< It is taken from the level.
  std::optional<double> sigma = {};  ///< For `gaussian`. By default 0.15 x the window's side + 0.35, along each axis.
  double k = 0.2;                    ///< For `sauvola`, as is the next.
  std::optional<double> r = {};      ///< By default half the range of src's type, and 1 for floats.
  Border border = Border::replicate;
  double border_value = 0;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  double above_value = 1;
  double other_value = 0;
};

/// `above_value` where a sample is above its window's level less the offset, and `other_value` elsewhere.
TAMIS_API void local_threshold(ConstView src, View dst, const LocalThresholdOptions& options = {},
                               const Execution& execution = {});

}  // namespace tamis
