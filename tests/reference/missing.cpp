#include "reference/missing.hpp"

#include <algorithm>
#include <array>

namespace tamis::reference {

bool has_a_hole(const Plane& src, Point p, const Window& window, const Holes& holes) {
  std::int64_t present = 0;
  window.for_each(src, p, [&](std::int64_t, std::int64_t, Real sample) { present += holes.has(sample) ? 0 : 1; });
  return present < window.size.area();
}

bool has_one_sign(const Weights& weights) {
  return std::ranges::all_of(std::array{&weights.cells, &weights.along_x, &weights.along_y}, [](const auto* factor) {
    return factor->empty() || std::ranges::min(*factor) >= 0 || std::ranges::max(*factor) <= 0;
  });
}

std::optional<Expected> sum_of_present(const Plane& src, Point p, const Window& window, const Weights& weights,
                                       const Holes& holes, Type output, Rounding rounding) {
  const auto weight_of = [&](std::int64_t i, std::int64_t j) {
    const auto factor = [](const std::vector<Real>& values, std::int64_t at) {
      return values.empty() ? 1 : values[at];
    };
    return factor(weights.cells, j * window.size.width + i) * factor(weights.along_x, i) * factor(weights.along_y, j);
  };
  Real total = 0;
  for (std::int64_t i = 0; i < window.size.area(); ++i)
    total += weight_of(i % window.size.width, i / window.size.width);
  Real sum = 0;
  Real magnitude = 0;
  Real present = 0;
  double special = 0;
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, Real sample) {
    if (holes.has(sample)) return;
    const Real weight = weight_of(i, j);
    present += weight;
    if (!std::isfinite(sample)) return void(special += static_cast<double>(weight) * static_cast<double>(sample));
    sum += weight * sample;
    magnitude += std::abs(weight * sample);
  });
  if (present == 0) return {};

  const bool whole = weights.whole && !is_float(src.type);
  const Real numerator = total == weights.divisor ? 1 : total;
  const Real denominator = present * (total == weights.divisor ? 1 : weights.divisor);
  const Real value = (sum + special) * numerator / denominator;
  if (whole && std::max({magnitude * std::abs(numerator), std::abs(total), std::abs(denominator)}) < 0x1p52) {
    if (is_float(output))
      return Expected::around(value, std::abs(value) * (output == Type::f64 ? 0x1p-52 : 0x1p-22), output, rounding);
    return Expected::exactly(to_sample(output, value, rounding) + 0);
  }
  const std::int64_t taps = weights.cells.empty() ? window.taps() : window.size.area();
  const Real unit = src.type == Type::f64 || whole ? 0x1p-53 : 0x1p-24;
  const Real error = (2 * taps + 8) * unit * std::abs(magnitude * numerator / denominator);
  return Expected::around(value, error + (!weights.whole && !is_float(output) ? 1.0 / 32 : 0), output, rounding);
}

std::optional<Expected> order_of_present(const Plane& src, Point p, const Window& window, const Cells& mask,
                                         const Holes& holes,
                                         const std::function<std::optional<std::int64_t>(std::int64_t)>& index_among,
                                         Rounding rounding) {
  Plane present{src.type};
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, Real value) {
    const bool set = mask.cells.empty() || mask.cells[j * window.size.width + i] != 0;
    if (set && !holes.has(value)) present.values.push_back(value);
  });
  if (present.values.empty()) return {};
  present.size = {std::ssize(present.values), 1};
  return order_statistic(present, {}, {present.size}, {}, index_among(present.size.width), rounding);
}

}  // namespace tamis::reference
