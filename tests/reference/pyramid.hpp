// The steps of a pyramid at one pixel.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "reference/plane.hpp"

namespace tamis::reference {

/// Weighted samples, which add up exactly if they are integers of up to 32 bits.
class PyramidSum {
 public:
  explicit PyramidSum(Type type) : unit_(size_of(type) == 8 ? 0x1p-53 : is_float(type) ? 0x1p-24 : 0) {}

  void add(Real weight, Real sample) {
    sum = {sum.value + weight * sample, sum.error + 12 * unit_ * weight * std::abs(sample)};
  }

  Estimate sum;

 private:
  Real unit_;
};

/// A step down keeps this at the even pixels.
inline Estimate binomial_blur(const Plane& src, Point p, Border border = Border::mirror, Real border_value = 0) {
  constexpr std::array<Real, 5> weights{1, 4, 6, 4, 1};
  PyramidSum result(src.type);
  Window{{5, 5}, {2, 2}, border, border_value}.for_each(
      src, p, [&](auto i, auto j, Real sample) { result.add(weights[i] * weights[j] / 256, sample); });
  return result.sum;
}

/// src with a 0 after each sample, mirrored and blurred.
inline Estimate pyramid_up(const Plane& src, Point p) {
  constexpr std::array<Real, 5> weights{1, 4, 6, 4, 1};
  const Size spread{2 * src.size.width, 2 * src.size.height};
  PyramidSum result(src.type);
  for (int cell = 0; cell < 25; ++cell) {
    const std::int64_t x =
        source_index(p.x - (p.x == spread.width ? 1 : 0) + cell % 5 - 2, spread.width, Border::mirror);
    const std::int64_t y =
        source_index(p.y - (p.y == spread.height ? 2 : 0) + cell / 5 - 2, spread.height, Border::mirror);
    if (x % 2 == 0 && y % 2 == 0) result.add(weights[cell % 5] * weights[cell / 5] / 64, src(x / 2, y / 2));
  }
  return result.sum;
}

}  // namespace tamis::reference
