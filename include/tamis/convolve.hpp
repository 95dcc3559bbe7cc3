// Linear filters. dst may have any sample type. docs/filters.md describes the options that filters share.
#pragma once

#include <optional>

#include "tamis/execution.hpp"
#include "tamis/kernel.hpp"
#include "tamis/missing.hpp"

namespace tamis {

struct ConvolveOptions {
  std::optional<Point> anchor = {};  ///< The kernel cell that lies on the output pixel; by default size / 2.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};  ///< The part of src to filter, of dst's size; by default all of it.
  bool skip_alpha = false;          ///< Leave dst's last channel unwritten.
  /// Allows a further error, before rounding, of this much of the largest possible result: the image's largest finite
  /// |sample| x the sum of |weights| / |divisor|. From 1e-5, a large kernel may then go through an FFT.
  double tolerance = 0;
  Missing missing = {};
};

/// dst(p) = sum over cells i of kernel(i) x src(p + anchor - i), over the divisor.
TAMIS_API void convolve(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options = {},
                        const Execution& execution = {});

/// dst(p) = sum over cells i of kernel(i) x src(p - anchor + i), over the divisor.
TAMIS_API void correlate(ConstView src, View dst, const Kernel& kernel, const ConvolveOptions& options = {},
                         const Execution& execution = {});

/// As above with kernel(i, j) = along_x(i) x along_y(j), over both divisors, and no rounding to dst's type between
/// the passes. Each factor is one row or one column of weights.
TAMIS_API void convolve_separable(ConstView src, View dst, const Kernel& along_x, const Kernel& along_y,
                                  const ConvolveOptions& options = {}, const Execution& execution = {});
TAMIS_API void correlate_separable(ConstView src, View dst, const Kernel& along_x, const Kernel& along_y,
                                   const ConvolveOptions& options = {}, const Execution& execution = {});

struct GaussianOptions {
  double sigma = 1;                    ///< In pixels; 0 leaves an axis as it is.
  std::optional<double> sigma_y = {};  ///< By default `sigma`.
  std::optional<Size> window = {};     ///< By default it reaches 4 sigma to either side.
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  std::optional<Rect> region = {};
  bool skip_alpha = false;
  int order_x = 0;  ///< How many times to differentiate along x: 0 to 8. The axis's sigma must then be above 0.
  int order_y = 0;
  Missing missing = {};
};

/// Correlates with `Kernel::gaussian` along each axis, or with its derivatives. gaussian.hpp has filters made from it.
TAMIS_API void gaussian(ConstView src, View dst, const GaussianOptions& options = {}, const Execution& execution = {});

enum class Axis : std::uint8_t { x, y };

/// Correlate with (-1, 0, 1) along `axis`, and across it with (1, 2, 1), (3, 10, 3) and (1, 1, 1) respectively.
/// An unsigned dst loses the negative slopes.
TAMIS_API void sobel(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                     const Execution& execution = {});
TAMIS_API void scharr(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                      const Execution& execution = {});
TAMIS_API void prewitt(ConstView src, View dst, Axis axis, const ConvolveOptions& options = {},
                       const Execution& execution = {});

/// Correlates with the rows (0, 1, 0), (1, -4, 1), (0, 1, 0).
TAMIS_API void laplace(ConstView src, View dst, const ConvolveOptions& options = {}, const Execution& execution = {});

}  // namespace tamis
