// One step down or up a Gaussian pyramid.
#pragma once

#include "core/method.hpp"
#include "core/result_types.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// Down, output (x, y) has its window of 5x5 on src's (2x, 2y). Up, it has one of 3x3 on (x / 2, y / 2), and the border
/// is `mirror` except that src's last column and row are replicated.
struct PyramidStep {
  Stencil stencil;  ///< It writes all channels, and takes no epilogue.
  bool goes_up;

  /// Floats hold the sums of 8 and 16 bits exactly, and doubles those of 32.
  [[nodiscard]] bool computes_in_floats() const {
    return unrounded_sum_type(stencil.src.type, stencil.dst.type) == Type::f32;
  }

  /// As `border_index`.
  [[nodiscard]] TAMIS_HD std::int64_t index_of(std::int64_t index, std::int64_t size) const {
    return border_index(goes_up ? std::min(index, size - 1) : index, size, stencil.border);
  }

  /// Going up, the pixels of dst that do not repeat others.
  [[nodiscard]] TAMIS_HD Size distinct() const {
    const Size src = stencil.src.size;
    return {std::min(stencil.dst.size.width, 2 * src.width), std::min(stencil.dst.size.height, 2 * src.height)};
  }
};

/// The weights along one axis. For an integer `Sum` they total 16. For a float they total 1, so that nothing overflows.
template <class Sum>
struct Binomial {
  TAMIS_HD static constexpr Sum times(int weight, Sum sample) {
    return std::is_integral_v<Sum> ? weight * sample : static_cast<Sum>(weight / 16.0) * sample;
  }

  TAMIS_HD static Sum down(Sum a, Sum b, Sum c, Sum d, Sum e) {
    return (times(1, a) + times(1, e)) + (times(4, b) + times(4, d)) + times(6, c);
  }
  /// Going up: the output that lies on `b`, and the one between two samples.
  TAMIS_HD static Sum on(Sum a, Sum b, Sum c) { return (times(2, a) + times(2, c)) + times(12, b); }
  TAMIS_HD static Sum between(Sum a, Sum b) { return times(8, a) + times(8, b); }
};

template <>
Methods<PyramidStep> cpu_methods();
template <>
Methods<PyramidStep> cuda_methods();

}  // namespace tamis::detail
