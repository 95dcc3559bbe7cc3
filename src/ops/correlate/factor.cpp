#include "ops/correlate/factor.hpp"

#include <optional>
#include <vector>

#include "tamis/kernel.hpp"

namespace tamis::detail {
namespace {

struct Factors {
  std::vector<double> along_x;
  std::vector<double> along_y;
};

std::optional<Factors> factor(const Correlation& job) {
  const Cells& weights = job.weights;
  // Nearly all other kernels already fail in the middle, which spares a small call a look at the rest.
  const auto near_middle = [&](int x, int y) { return weights.number(weights.width / 2 - x, weights.height / 2 - y); };
  const double diagonal = near_middle(0, 0) * near_middle(1, 1);
  if (std::abs(diagonal - near_middle(0, 1) * near_middle(1, 0)) > 1e-5 * std::abs(diagonal)) return {};

  int pivot_x = 0;
  int pivot_y = 0;
  double largest = 0;
  for (int y = 0; y < weights.height; ++y) {
    for (int x = 0; x < weights.width; ++x) {
      const double magnitude = std::abs(weights.number(x, y));
      if (magnitude > largest) largest = magnitude, pivot_x = x, pivot_y = y;
    }
  }

  const Factoring factoring(job, pivot_x, pivot_y);
  Factors factors{std::vector<double>(weights.width), std::vector<double>(weights.height)};
  for (int x = 0; x < weights.width; ++x) factors.along_x[x] = factoring.along_x(x);
  for (int y = 0; y < weights.height; ++y) {
    factors.along_y[y] = factoring.along_y(y);
    for (int x = 0; x < weights.width; ++x) {
      if (!factoring.explains(weights.number(x, y), factors.along_x[x], factors.along_y[y])) return {};
    }
  }
  return factors;
}

}  // namespace

void with_factors_if_any(const Correlation& job, const std::function<void(const Correlation&)>& use) {
  const Cells& weights = job.weights;
  const auto factors = !job.stencil.empty() && !weights.on_gpu && worth_factoring(weights) ? factor(job) : std::nullopt;
  if (!factors) return use(job);
  const Kernel along_x({weights.width, 1}, factors->along_x);
  const Kernel along_y({weights.height, 1}, factors->along_y);
  use(with_factors(job, Cells::of(along_x.weights()), Cells::of(along_y.weights())));
}

}  // namespace tamis::detail
