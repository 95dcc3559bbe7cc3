#include "core/gaussian.hpp"

#include <cmath>

#include "core/checks.hpp"

namespace tamis::detail {

std::int64_t gaussian_taps(double sigma, std::int64_t taps) {
  const char* function = "gaussian";
  constexpr double max_sigma = 8191;  // Whose default window is just allowed.
  if (!(sigma >= 0 && std::isfinite(sigma)) || (taps == 0 && sigma > max_sigma)) {
    refuse(ErrorCode::bad_value, function, "sigma is ", sigma, "; it must be 0 to ", max_sigma);
  }
  if (taps == 0) taps = 2 * std::llround(4 * sigma) + 1;
  check_window(function, "window", {taps, 1});
  return taps;
}

void fill_gaussian(std::span<double> weights, double sigma) {
  // Measured from the tap nearest the centre, so that the largest weight is 1 however small sigma is.
  const std::int64_t last = std::ssize(weights) - 1;
  const double nearest = last % 2 == 1 ? 0.25 : 0;
  double sum = 0;
  for (std::int64_t i = 0; 2 * i <= last; ++i) {
    const double x = static_cast<double>(last - 2 * i) / 2;
    weights[i] = x * x == nearest ? 1 : std::exp((nearest - x * x) / (2 * sigma * sigma));
    sum += x == 0 ? weights[i] : 2 * weights[i];
  }
  for (std::int64_t i = 0; 2 * i <= last; ++i) weights[last - i] = weights[i] /= sum;
}

}  // namespace tamis::detail
