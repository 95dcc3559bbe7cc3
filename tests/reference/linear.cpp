#include <algorithm>
#include <cmath>

#include "reference/filters.hpp"

namespace tamis::reference {
namespace {

using Wide = __int128;

template <class Number>
Number weight(const Weights& weights, Size size, std::int64_t i, std::int64_t j) {
  const auto factor = [](const std::vector<Real>& values, std::int64_t index) {
    if constexpr (std::is_same_v<Number, Wide>) {
      return static_cast<std::int64_t>(values.empty() ? 1 : values[index]);
    } else {
      return static_cast<Number>(values.empty() ? 1 : values[index]);
    }
  };
  return Number{factor(weights.cells, j * size.width + i)} * factor(weights.along_x, i) * factor(weights.along_y, j);
}

Wide divide(Wide sum, Wide divisor, Rounding rounding) {
  if (divisor < 0) return divide(-sum, -divisor, rounding);
  if (sum < 0) return -divide(-sum, divisor, rounding);
  const Wide quotient = sum / divisor;
  const Wide twice_rest = 2 * (sum % divisor);
  const bool up = twice_rest > divisor || (twice_rest == divisor && quotient % 2 == 1);
  return quotient + (up && rounding == Rounding::nearest_even ? 1 : 0);
}

Expected exact_sum(const Plane& src, Point p, const Window& window, const Weights& weights, Type output,
                   Rounding rounding) {
  __uint128_t wrapped = 0;
  Real estimate = 0;
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, Real sample) {
    const Wide factor = weight<Wide>(weights, window.size, i, j);
    if (size_of(src.type) < 8) return void(wrapped += factor * static_cast<std::int64_t>(sample));
    wrapped += static_cast<__uint128_t>(factor) * static_cast<__uint128_t>(static_cast<Wide>(sample));
    estimate += static_cast<Real>(factor) * sample;
  });
  // Beyond 128 bits an integer result saturates, and a float one need only be near.
  if (const Real value = estimate / weights.divisor; std::abs(estimate) > 0x1p126)
    return Expected::around(value, std::abs(value) * 0x1p-30, output, rounding);
  const auto sum = static_cast<Wide>(wrapped);
  if (!is_float(output)) {
    return Expected::exactly(to_sample(output, static_cast<Real>(divide(sum, weights.divisor, rounding))));
  }
  const Real value = static_cast<Real>(sum) / weights.divisor;
  return Expected::around(value, std::abs(value) * 0x1p-51, output, rounding);  // The division may be in double.
}

}  // namespace

Estimate float_sum(const Plane& src, Point p, const Window& window, const Weights& weights) {
  Real sum = 0;
  Real magnitude = 0;
  double special = 0;  // NaN and the infinities are kept apart because x87 arithmetic on them is very slow.
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, Real sample) {
    if (std::isfinite(sample)) {
      const Real term = weight<Real>(weights, window.size, i, j) * sample;
      sum += term;
      magnitude += std::abs(term);
    } else {
      special += weight<double>(weights, window.size, i, j) * static_cast<double>(sample);
    }
  });
  const bool separable = weights.cells.empty();
  const std::int64_t taps = separable ? window.taps() : window.size.area();
  const Real error = (taps + 2) * (src.type == Type::f64 ? 0x1p-53 : 0x1p-24) * magnitude / std::abs(weights.divisor);
  return {(sum + special) / weights.divisor, error};
}

Expected weighted_sum(const Plane& src, Point p, const Window& window, const Weights& weights, Type output,
                      Rounding rounding) {
  const bool exact = weights.whole && !is_float(src.type) && weights.allowance == 0;
  if (exact) return exact_sum(src, p, window, weights, output, rounding);
  Estimate sum = float_sum(src, p, window, weights);
  sum.error += weights.allowance;
  if (!weights.whole && !is_float(output)) sum.error += 1.0 / 32;
  return Expected::around(sum, output, rounding);
}

}  // namespace tamis::reference
