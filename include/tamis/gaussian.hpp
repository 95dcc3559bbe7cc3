// Filters made from `gaussian`, which is in convolve.hpp. dst may have any sample type, and nothing is rounded to it
// before the end.
#pragma once

#include <optional>

#include "tamis/convolve.hpp"
#include "tamis/missing.hpp"

namespace tamis {

struct GaussianLaplaceOptions {
  double sigma = 1;                    ///< In pixels, above 0.
  std::optional<double> sigma_y = {};  ///< By default `sigma`.
  std::optional<Size> window = {};     ///< By default it reaches 4 sigma to either side.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// The Gaussian's second derivative along x plus that along y. A bright blob gives a negative value.
TAMIS_API void gaussian_laplace(ConstView src, View dst, const GaussianLaplaceOptions& options = {},
                                const Execution& execution = {});

struct DifferenceOfGaussiansOptions {
  double low_sigma = 1;                     ///< In pixels; 0 leaves an axis as it is.
  std::optional<double> low_sigma_y = {};   ///< By default `low_sigma`.
  std::optional<double> high_sigma = {};    ///< At least `low_sigma`; by default 1.6 times it.
  std::optional<double> high_sigma_y = {};  ///< By default `high_sigma` if that is given, else 1.6 x `low_sigma_y`.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// gaussian(src, low sigma) - gaussian(src, high sigma): the detail between two sizes.
TAMIS_API void difference_of_gaussians(ConstView src, View dst, const DifferenceOfGaussiansOptions& options = {},
                                       const Execution& execution = {});

struct UnsharpOptions {
  double sigma = 1;                    ///< In pixels; 0 leaves an axis as it is.
  std::optional<double> sigma_y = {};  ///< By default `sigma`.
  double amount = 1;
  double threshold = 0;             ///< Detail of less than this magnitude, such as noise, is left as it is.
  std::optional<Size> window = {};  ///< By default it reaches 4 sigma to either side.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// src + amount x detail, where detail = src - gaussian(src). Integers saturate; floats are not clipped.
TAMIS_API void unsharp(ConstView src, View dst, const UnsharpOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
