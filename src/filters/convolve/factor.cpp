#include "filters/convolve/factor.hpp"

#include <cmath>
#include <numeric>

namespace tamis::detail {

std::optional<Factors> factor(const Cells& weights, double tolerance) {
  // The row and the column through the largest weight give the factors, if there are any.
  int pivot_x = 0;
  int pivot_y = 0;
  double largest = 0;
  for (int y = 0; y < weights.height; ++y) {
    for (int x = 0; x < weights.width; ++x) {
      const double magnitude = std::abs(weights.number(x, y));
      if (!std::isfinite(magnitude)) return {};
      if (magnitude > largest) largest = magnitude, pivot_x = x, pivot_y = y;
    }
  }
  if (largest == 0) return {};

  double scale = 0;
  if (weights.type == Type::i32) {
    std::int64_t common = 0;
    for (int x = 0; x < weights.width; ++x)
      common = std::gcd<std::int64_t>(common, weights.at<std::int32_t>(x, pivot_y));
    if (largest > INT32_MAX) return {};
    scale = static_cast<double>(common);
    tolerance = 0;
  } else {
    // With a first pass whose weights' magnitudes sum to 1, nothing overflows between the passes.
    for (int x = 0; x < weights.width; ++x) scale += std::abs(weights.number(x, pivot_y));
  }

  Factors factors{std::vector<double>(weights.width), std::vector<double>(weights.height)};
  for (int x = 0; x < weights.width; ++x) factors.along_x[x] = weights.number(x, pivot_y) / scale;
  for (int y = 0; y < weights.height; ++y) {
    const double along_y = factors.along_y[y] = weights.number(pivot_x, y) / factors.along_x[pivot_x];
    if (weights.type == Type::i32 && along_y != std::trunc(along_y)) return {};
    for (int x = 0; x < weights.width; ++x) {
      const double weight = weights.number(x, y);
      if (!(std::abs(factors.along_x[x] * along_y - weight) <= tolerance * std::abs(weight))) return {};
    }
  }
  return factors;
}

}  // namespace tamis::detail
