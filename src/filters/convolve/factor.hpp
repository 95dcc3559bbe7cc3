// Finds the kernels that are a row times a column.
#pragma once

#include <cmath>

#include <optional>
#include <utility>
#include <vector>

#include "core/cells.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// Below this, two passes save too little to look for them, and the error bound leaves little room for their rounding.
inline bool worth_factoring(const Cells& weights) {
  return weights.count() >= 49 && weights.width > 2 && weights.height > 2;
}

/// How far, relatively, a product of factors may be from a float weight.
inline double factor_tolerance(const Stencil& stencil) {
  return stencil.src.type == Type::f64 || stencil.dst.type == Type::f64 ? 8 * 0x1p-53 : 8 * 0x1p-24;
}

/// The row and the column through the largest weight, which give the factors if there are any. Integer weights get
/// exact factors that fit 32 bits.
class Factoring {
 public:
  TAMIS_HD Factoring(const Cells& weights, int pivot_x, int pivot_y, double tolerance)
      : weights_(weights), pivot_x_(pivot_x), pivot_y_(pivot_y), tolerance_(tolerance) {
    // With a first pass whose weights' magnitudes sum to 1, no float overflows between the passes.
    for (int x = 0; x < weights.width; ++x) {
      const double magnitude = fabs(weights.number(x, pivot_y));
      scale_ = whole() ? common_divisor(static_cast<std::uint32_t>(magnitude), static_cast<std::uint32_t>(scale_))
                       : scale_ + magnitude;
    }
    pivot_factor_ = along_x(pivot_x);
  }

  [[nodiscard]] TAMIS_HD double along_x(int x) const { return weights_.number(x, pivot_y_) / scale_; }
  [[nodiscard]] TAMIS_HD double along_y(int y) const { return weights_.number(pivot_x_, y) / pivot_factor_; }

  /// Whether its two factors give a weight. Never if a weight on the way is not finite, or all are 0.
  [[nodiscard]] TAMIS_HD bool explains(double weight, double along_x, double along_y) const {
    if (whole()) return along_y == trunc(along_y) && along_y <= INT32_MAX && along_x * along_y == weight;
    return fabs(along_x * along_y - weight) <= tolerance_ * fabs(weight) && fabs(weight) < HUGE_VAL;
  }

 private:
  /// nvcc compiles `std::gcd` for the GPU without complaint, to code that gives wrong answers.
  TAMIS_HD static std::uint32_t common_divisor(std::uint32_t a, std::uint32_t b) {
    while (b != 0) a = std::exchange(b, a % b);
    return a;
  }

  [[nodiscard]] TAMIS_HD bool whole() const { return weights_.type == Type::i32; }

  const Cells& weights_;
  int pivot_x_;
  int pivot_y_;
  double tolerance_;
  double scale_ = 0;
  double pivot_factor_;
};

struct Factors {
  std::vector<double> along_x;
  std::vector<double> along_y;
};

/// Of host weights that are worth factoring.
std::optional<Factors> factor(const Cells& weights, double tolerance);

}  // namespace tamis::detail
