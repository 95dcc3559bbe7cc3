#include "filters/bell.hpp"

#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "tamis/kernel.hpp"

namespace tamis {
namespace {

using namespace detail;

constexpr double max_sigma = 8191;  // Its default window is just allowed.
constexpr int max_order = 8;

/// Checks the bell, and returns `taps`, or for 0 as many as reach 4 sigma to either side.
std::int64_t checked_taps(const char* function, const char* argument, Bell bell, std::int64_t taps) {
  if (!(bell.sigma >= 0 && std::isfinite(bell.sigma)) || (taps == 0 && bell.sigma > max_sigma)) {
    refuse(ErrorCode::bad_value, function, argument, " is ", bell.sigma, "; it must be 0 to ", max_sigma);
  }
  if (bell.order < 0 || bell.order > max_order) {
    refuse(ErrorCode::bad_value, function, "order is ", bell.order, "; it must be 0 to ", max_order);
  }
  if (bell.order > 0 && bell.sigma < 1e-3) {
    refuse(ErrorCode::bad_value, function, argument, " is ", bell.sigma,
           "; for a derivative it must be at least 0.001");
  }
  return taps != 0 ? taps : 2 * std::llround(4 * bell.sigma) + 1;
}

/// The Hermite polynomial by which a Gaussian is multiplied to give its derivative.
double hermite(int order, double x) {
  double before = 0;
  double value = 1;
  for (int n = 0; n < order; ++n) before = std::exchange(value, x * value - n * before);
  return value;
}

/// Centred weights, as `correlate` takes them. Before they are differentiated they sum to 1.
void fill(std::span<double> weights, Bell bell) {
  // Measured from the tap nearest the centre, so that the largest weight is 1 however small sigma is.
  const std::int64_t last = std::ssize(weights) - 1;
  const double nearest = last % 2 == 1 ? 0.25 : 0;
  double sum = 0;
  for (std::int64_t i = 0; 2 * i <= last; ++i) {
    const double x = static_cast<double>(last - 2 * i) / 2;
    weights[i] = x * x == nearest ? 1 : std::exp((nearest - x * x) / (2 * bell.sigma * bell.sigma));
    sum += x == 0 ? weights[i] : 2 * weights[i];
  }
  for (std::int64_t i = 0; 2 * i <= last; ++i) weights[last - i] = weights[i] /= sum;
  if (bell.order == 0) return;
  const double unit = std::pow(bell.sigma, -bell.order);
  for (std::int64_t i = 0; i <= last; ++i)
    weights[i] *= hermite(bell.order, static_cast<double>(2 * i - last) / 2 / bell.sigma) * unit;
}

/// Shrinks the weights by a few parts in the last place, if their sum in a `Sum` would come to more than 1. Every
/// method adds its taps in this order, and rounding is monotonic, so then an image within [0, 1] stays so.
template <class Sum>
void keep_within_one(std::span<double> weights) {
  const auto add = [](Sum sum, double weight) { return sum + static_cast<Sum>(weight); };
  for (double sum = 0; (sum = std::accumulate(weights.begin(), weights.end(), Sum{}, add)) > 1;) {
    for (double& weight : weights) weight *= 1 - (sum - 1) / 2;
  }
}

}  // namespace

std::int64_t detail::taps_for(const char* function, const char* argument, Bell bell, std::int64_t wanted) {
  return checked_taps(function, argument, bell, bell.sigma == 0 ? 1 : wanted);
}

Cells detail::weigh(std::span<double> weights, Bell bell, Type src, Type dst) {
  fill(weights, bell);
  if (bell.order == 0 && dst == Type::f64) keep_within_one<double>(weights);
  if (bell.order == 0 && dst == Type::f32 && fits_f32(src)) keep_within_one<float>(weights);
  return Cells::dense(weights.data(), Type::f64, static_cast<int>(weights.size()), 1);
}

void detail::check_sigma_order(const Call& call, double low, double high) {
  if (high < low)
    call.refuse(ErrorCode::bad_value, "high_sigma is ", high, "; it must be at least low_sigma, which is ", low);
}

detail::Blur::Blur(StencilCall& call, Bell along_x, Bell along_y, const std::optional<Size>& window,
                   const char* argument) {
  if (window) check_sides(call.function(), "window", *window);
  const Size wanted = window.value_or(Size{});
  const Size size{taps_for(call.function(), argument, along_x, wanted.width),
                  taps_for(call.function(), argument, along_y, wanted.height)};
  job = {.stencil = call.stencil(size)};

  const bool alike = along_x == along_y && size.width == size.height;
  const std::size_t count = size.width + (alike ? 0 : size.height);
  if (count > few_weights_.size()) many_weights_.resize(count);
  const std::span weights(many_weights_.empty() ? few_weights_.data() : many_weights_.data(), count);
  const Type src = job.stencil.src.type;
  const Type dst = job.stencil.dst.type;
  job.weights = weigh(weights.first(size.width), along_x, src, dst);
  job.along_y = alike ? job.weights : weigh(weights.last(size.height), along_y, src, dst);
}

Kernel Kernel::gaussian(double sigma, std::int64_t taps) {
  taps = checked_taps("gaussian", "sigma", {sigma}, taps);
  check_sides("gaussian", "window", {taps, 1});
  std::vector<double> weights(taps);
  fill(sigma == 0 ? std::span(weights).subspan(taps / 2, 1) : weights, {sigma});
  return {{taps, 1}, weights};
}

}  // namespace tamis
