// Both derivatives, and their length and direction.
#pragma once

#include <array>

#include "core/method.hpp"
#include "core/stencil.hpp"
#include "tamis/gradient.hpp"

namespace tamis::detail {

struct DerivativeWeights {
  static constexpr int max_side = 5;
  int side;
  std::int8_t along[max_side];
  std::int8_t across[max_side];

  /// The weight of cell (i, j) for the derivative along x. That along y has the weight (j, i) there.
  [[nodiscard]] TAMIS_HD int at(int i, int j) const { return along[i] * across[j]; }

  /// What a slope of 1 gives.
  [[nodiscard]] double gain() const {
    int sum = 0;
    for (int cell = 0; cell < side * side; ++cell) sum += at(cell % side, cell / side) * (cell % side);
    return sum;
  }
};

constexpr DerivativeWeights weights_of(Derivative derivative) {
  switch (derivative) {
    case Derivative::sobel: return {3, {-1, 0, 1}, {1, 2, 1}};
    case Derivative::scharr: return {3, {-1, 0, 1}, {3, 10, 3}};
    case Derivative::prewitt: return {3, {-1, 0, 1}, {1, 1, 1}};
    default: return {5, {-1, -2, 0, 2, 1}, {1, 4, 6, 4, 1}};
  }
}

/// Every method adds a window's cells in reading order, as `Correlation`'s do, and finishes with the functions here.
/// Their `Value` is a float or a double.
struct Gradient {
  enum Output { x, y, magnitude, angle };

  Stencil stencil = {};  ///< Its dst is one of the outputs, and stands for their shape. It takes no epilogue.
  std::array<View, 4> outputs = {};  ///< By `Output`. One that is not wanted is empty.
  DerivativeWeights weights = {};
  Spacing scale = {};  ///< Each sum is multiplied by this, and 0 added, so that a flat area has the angle 0.
  Norm norm = Norm::l2;
  int compared_channels = 1;  ///< An output is that of the steepest of this many channels, from its own on.

  /// Floats hold the sums of 8 and 16 bits exactly.
  [[nodiscard]] bool sums_in_floats() const {
    return fits_f32(stencil.src.type) &&
           std::ranges::none_of(outputs, [](const View& output) { return output.type == Type::f64; });
  }

  template <class Value>
  TAMIS_HD static double squared(Value x, Value y) {
    if constexpr (std::is_same_v<Value, float>)
      return double{x} * x + double{y} * y;  // The products are exact, fused or not.
    else
      return unfused_product(x, x) + unfused_product(y, y);
  }

  /// It is exact for whole slopes, even where doubles do not hold their squares.
  template <class Value>
  TAMIS_HD static bool is_steeper(Value x, Value y, Value other_x, Value other_y) {
    const double own = squared(x, y);
    const double other = squared(other_x, other_y);
    if (std::is_same_v<Value, float> || !(std::abs(own - other) < 0x1p-50 * own)) return own > other;
    // A difference of squares is a product, and a product is its rounded value and a rest.
    const auto squares_apart = [](double a, double b) {
      const double rounded = unfused_product(a - b, a + b);
      return std::array{rounded, std::fma(a - b, a + b, -rounded)};
    };
    const auto gain = squares_apart(x, other_x);
    const auto loss = squares_apart(other_y, y);
    return gain[0] != loss[0] ? gain[0] > loss[0] : gain[1] > loss[1];
  }

  template <class Value>
  TAMIS_HD static double euclidean(Value x, Value y) {
    // A GPU's root is slow for 0, which flat areas are full of. This changes no other square.
    constexpr double nudge = 0x1p-960;
    if constexpr (std::is_same_v<Value, float>) {
      return std::sqrt(double{x} * x + (double{y} * y + nudge));  // Its root is 0 in every output that floats serve.
    } else {
      const double square = squared(x, y);
      if (square == HUGE_VAL || (square < 0x1p-900 && (x != 0 || y != 0))) return std::hypot(x, y);
      const double root = std::sqrt(square + nudge);
      return square == 0 ? 0 : root;
    }
  }

  template <class Value>
  TAMIS_HD static Value manhattan(Value x, Value y) {
    return std::abs(x) + std::abs(y);
  }
};

template <>
Methods<Gradient> cpu_methods();
template <>
Methods<Gradient> cuda_methods();

}  // namespace tamis::detail
