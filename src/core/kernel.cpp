#include "tamis/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/checks.hpp"

namespace tamis {
namespace {

using namespace detail;

std::vector<double> joined(std::initializer_list<std::initializer_list<double>> rows) {
  std::vector<double> weights;
  for (const auto& row : rows) weights.insert(weights.end(), row);
  return weights;
}

bool is_int32(double weight) { return weight >= INT32_MIN && weight <= INT32_MAX && weight == std::trunc(weight); }

}  // namespace

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows)
    : Kernel(size_of_rows("Kernel", rows), joined(rows)) {}

Kernel::Kernel(Size size, std::span<const double> weights) {
  check_window("Kernel", "the kernel", size);
  if (std::ssize(weights) != size.area()) {
    refuse(ErrorCode::bad_window, "Kernel", "there are ", weights.size(), " weights but ", size, " needs ",
           size.area());
  }
  const auto keep = [&]<class T>(std::vector<T> copy) {
    const auto memory = std::make_shared<const std::vector<T>>(std::move(copy));
    weights_ = host_view(memory->data(), size);
    memory_ = memory;
  };
  if (std::ranges::all_of(weights, is_int32)) {
    keep(std::vector<std::int32_t>(weights.begin(), weights.end()));
  } else {
    keep(std::vector<double>(weights.begin(), weights.end()));
  }
}

Kernel Kernel::gaussian(double sigma, std::int64_t taps) {
  const char* function = "gaussian";
  constexpr double max_sigma = 8191;  // Whose default window is just allowed.
  if (!(sigma >= 0 && std::isfinite(sigma)) || (taps == 0 && sigma > max_sigma)) {
    refuse(ErrorCode::bad_value, function, "sigma is ", sigma, "; it must be 0 to ", max_sigma);
  }
  if (taps == 0) taps = 2 * std::llround(4 * sigma) + 1;
  check_window(function, "window", {taps, 1});

  // Measured from the tap nearest the centre, so that the largest weight is 1 however small sigma is.
  const double nearest = taps % 2 == 0 ? 0.25 : 0;
  std::vector<double> weights(taps);
  for (std::int64_t i = 0; i < taps; ++i) {
    const double x = static_cast<double>(2 * i - (taps - 1)) / 2;
    weights[i] = x * x == nearest ? 1 : std::exp((nearest - x * x) / (2 * sigma * sigma));
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return {{taps, 1}, weights};
}

}  // namespace tamis
