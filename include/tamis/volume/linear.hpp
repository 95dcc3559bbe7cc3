// Weighted sums over volumes. dst may have any sample type, and nothing is rounded to it before the end.
//
// convolve.hpp, box.hpp, gaussian.hpp and gradient.hpp define the filters and the options of the same names.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/gradient.hpp"
#include "tamis/kernel.hpp"
#include "tamis/missing.hpp"
#include "tamis/volume/kernel.hpp"

namespace tamis::volume {

struct ConvolveOptions {
  std::optional<Point> anchor = {};  ///< The kernel cell that lies on the output voxel; by default size / 2.
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};  ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;            ///< Leave dst's last channel unwritten.
  Missing missing = {};
};

TAMIS_API void convolve(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options = {},
                        const Execution& execution = {});
TAMIS_API void correlate(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options = {},
                         const Execution& execution = {});

/// With kernel(i, j, k) = along_x(i) x along_y(j) x along_z(k), over all three divisors, whose product is at most
/// 2^62. Each factor is one row or one column of weights.
TAMIS_API void convolve_separable(ConstView src, View dst, const tamis::Kernel& along_x, const tamis::Kernel& along_y,
                                  const tamis::Kernel& along_z, const ConvolveOptions& options = {},
                                  const Execution& execution = {});
TAMIS_API void correlate_separable(ConstView src, View dst, const tamis::Kernel& along_x, const tamis::Kernel& along_y,
                                   const tamis::Kernel& along_z, const ConvolveOptions& options = {},
                                   const Execution& execution = {});

/// Correlate with (-1, 0, 1) along `axis`, and along both others with (1, 2, 1), (3, 10, 3) and (1, 1, 1) respectively.
TAMIS_API void sobel(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                     const Execution& execution = {});
TAMIS_API void scharr(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                      const Execution& execution = {});
TAMIS_API void prewitt(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                       const Execution& execution = {});

/// Correlates with a 3x3x3 kernel that has -6 in the middle and 1 in the six cells beside that.
TAMIS_API void laplace(ConstView src, View dst, const ConvolveOptions& options = {}, const Execution& execution = {});

struct BoxOptions {
  Size window = {3, 3, 3};
  std::optional<Point> anchor = {};
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void box(ConstView src, View dst, const BoxOptions& options = {}, const Execution& execution = {});
TAMIS_API void box_sum(ConstView src, View dst, const BoxOptions& options = {}, const Execution& execution = {});

struct GaussianOptions {
  PerAxis<double> sigma = 1;        ///< In voxels; 0 leaves an axis as it is.
  PerAxis<int> order = 0;           ///< How many times to differentiate: 0 to 8. The axis's sigma must then be above 0.
  std::optional<Size> window = {};  ///< By default it reaches 4 sigma to either side.
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void gaussian(ConstView src, View dst, const GaussianOptions& options = {}, const Execution& execution = {});

struct GaussianLaplaceOptions {
  PerAxis<double> sigma = 1;  ///< In voxels, above 0.
  std::optional<Size> window = {};
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// The sum of the Gaussian's second derivatives along the three axes.
TAMIS_API void gaussian_laplace(ConstView src, View dst, const GaussianLaplaceOptions& options = {},
                                const Execution& execution = {});

struct DifferenceOfGaussiansOptions {
  PerAxis<double> low_sigma = 1;
  std::optional<PerAxis<double>> high_sigma = {};  ///< At least `low_sigma`; by default 1.6 times it.
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void difference_of_gaussians(ConstView src, View dst, const DifferenceOfGaussiansOptions& options = {},
                                       const Execution& execution = {});

struct UnsharpOptions {
  PerAxis<double> sigma = 1;
  double amount = 1;
  double threshold = 0;
  std::optional<Size> window = {};
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

TAMIS_API void unsharp(ConstView src, View dst, const UnsharpOptions& options = {}, const Execution& execution = {});

struct GradientOptions {
  Derivative kernel = Derivative::sobel;  ///< Its weights across the derivative's axis apply along both of the others.
  Norm norm = Norm::l2;                   ///< Of `magnitude`.
  /// If given, x, y and z are slopes: the change in value for each unit of length. Else they are the plain sums.
  std::optional<Spacing> spacing = {};
  Borders border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Cuboid> region = {};
  bool skip_alpha = false;
  Missing missing = {};
};

/// At least one of these, of any sample types, and apart from each other.
struct GradientOutputs {
  std::optional<View> x = {};
  std::optional<View> y = {};
  std::optional<View> z = {};
  std::optional<View> magnitude = {};
};

TAMIS_API void gradient(ConstView src, const GradientOutputs& outputs, const GradientOptions& options = {},
                        const Execution& execution = {});

}  // namespace tamis::volume
