// The gradient of one plane at one pixel.
#pragma once

#include <array>
#include <cmath>

#include "reference/filters.hpp"
#include "tamis/gradient.hpp"

namespace tamis::reference {

class Slopes {
 public:
  Slopes(const Plane& src, Point p, const GradientOptions& options)
      : unit_(src.type == Type::f64 ? 0x1p-53 : 0x1p-24), norm_(options.norm) {
    const auto kernel = static_cast<std::size_t>(options.kernel);
    using Taps = std::vector<Real>;
    const Taps along = options.kernel == Derivative::sobel5 ? Taps{-1, -2, 0, 2, 1} : Taps{-1, 0, 1};
    const Taps across = std::array<Taps, 4>{{{1, 2, 1}, {3, 10, 3}, {1, 1, 1}, {1, 4, 6, 4, 1}}}[kernel];
    const std::int64_t side = std::ssize(along);
    const Window window{{side, side}, {side / 2, side / 2}, options.border, options.border_value};
    const auto slope = [&](const Taps& along_x, const Taps& along_y, double spacing) {
      Weights weights;
      for (const Real y_weight : along_y) {
        for (const Real x_weight : along_x) weights.cells.push_back(x_weight * y_weight);
      }
      Estimate sum = float_sum(src, p, window, weights);
      if (!is_float(src.type)) sum.error = size_of(src.type) < 8 ? 0 : sum.error * 0x1p-29;
      if (!options.spacing) return sum;
      const Real length = std::array{8, 32, 6, 128}[kernel] * Real{spacing};
      return Estimate{sum.value / length, (sum.error + 4 * unit_ * std::abs(sum.value)) / std::abs(length)};
    };
    const Spacing spacing = options.spacing.value_or(Spacing{});
    x = slope(along, across, spacing.x);
    y = slope(across, along, spacing.y);
  }

  [[nodiscard]] Estimate length() const {
    const Real value = std::sqrt(x.value * x.value + y.value * y.value);
    return {value, x.error + y.error + value * 0x1p-51};
  }

  [[nodiscard]] Estimate magnitude() const {
    if (norm_ == Norm::l2) return length();
    const Real value = std::abs(x.value) + std::abs(y.value);
    return {value, x.error + y.error == 0 ? 0 : x.error + y.error + value * unit_};
  }

  /// It may also be a whole turn more or less, if `y` could have either sign.
  [[nodiscard]] Estimate angle() const {
    const Real value = std::atan2(y.value + 0, x.value + 0);
    const Real size = length().value;
    const Real doubt = x.error + y.error;
    return {value, 8 * unit_ * std::abs(value) + (doubt == 0 || std::isinf(size) ? 0
                                                  : doubt < size / 2             ? 2 * doubt / size
                                                                                 : 7)};
  }

  Estimate x;
  Estimate y;

 private:
  Real unit_;
  Norm norm_;
};

}  // namespace tamis::reference
