// Circular correlation by the discrete Fourier transform.
#pragma once

#include <functional>

#include "cpu/buffer.hpp"
#include "tamis/types.hpp"

namespace tamis::detail::cpu {

/// Complex numbers, whose parts are f32 or f64.
struct ComplexPlane {
  /// Each side is a multiple of this, with no prime factor above 5.
  static constexpr int side_multiple = 16;

  ComplexPlane(Type lanes, Size size) : lanes(lanes), size(size), rows(2 * size.height, size.width * size_of(lanes)) {}

  Type lanes;
  Size size;
  Rows rows;  ///< The real parts, and below them the imaginary ones.
};

/// Replaces plane(p) with its area x the sum of weights(i) x plane(p + i), where p + i wraps around. Many threads may
/// call it at once.
using CircularCorrelation = std::function<void(ComplexPlane& plane)>;

/// For planes like `weights`, whose imaginary parts are 0.
CircularCorrelation circular_correlation(ComplexPlane weights);

}  // namespace tamis::detail::cpu
