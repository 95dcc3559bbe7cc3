#include <algorithm>
#include <cmath>

#include "reference/filters.hpp"

namespace tamis::reference {
namespace {

bool below(Real a, Real b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }

/// Floats are subtracted in double.
Real minus(Real a, Real b, Type type) {
  return is_float(type) ? static_cast<double>(a) - static_cast<double>(b) : a - b;
}

Real mean(Real low, Real high, Type type, Rounding rounding) {
  if (is_float(type)) return to_sample(type, minus(low / 2, -high / 2, type));
  const Real floor = low + std::floor((high - low) / 2);
  if (std::fmod(high - low, 2) == 0) return floor;
  const bool up = rounding == Rounding::nearest_even ? std::fmod(floor, 2) != 0 : floor < 0;
  return to_sample(type, up ? floor + 1 : floor);
}

}  // namespace

MorphologyOf::MorphologyOf(const Plane& src, Morphology operation, const Window& window, const Cells& mask, Holes holes)
    : src_(src), operation_(operation), window_(window), mask_(mask), holes_(holes) {
  using enum Morphology;
  const bool opens = operation == open || operation == top_hat;
  if (!opens && operation != close && operation != black_hat) return;
  first_pass_ = src;
  for (std::int64_t y = 0; y < src.size.height; ++y) {
    for (std::int64_t x = 0; x < src.size.width; ++x)
      first_pass_(x, y) = pass(src, {x, y}, opens ? erode : dilate).value_or(holes.value.value_or(0));
  }
}

std::optional<Real> MorphologyOf::pass(const Plane& plane, Point p, Morphology operation) const {
  using enum Morphology;
  const bool least = operation == minimum || operation == erode;
  Window window = window_;
  window.reflected = operation == dilate && window_.reflected;

  std::optional<Real> best;
  window.for_each(plane, p, [&](std::int64_t i, std::int64_t j, Real value) {
    const std::int64_t cell = j * window.size.width + i;
    if ((!mask_.cells.empty() && mask_.cells[cell] == 0) || holes_.has(value)) return;
    if (!mask_.heights.empty())
      value = minus(value, operation == erode ? mask_.heights[cell] : -mask_.heights[cell], plane.type);
    if (!best || std::isnan(value) || (least ? below(value, *best) : below(*best, value))) best = value;
  });
  if (!best && holes_.value) return {};
  return best ? to_sample(plane.type, *best) : (least ? highest(plane.type) : lowest(plane.type));
}

std::optional<Expected> MorphologyOf::of_present(Point p) const {
  using enum Morphology;
  using Value = std::optional<Real>;
  const auto difference = [&](Value a, Value b) { return a && b ? Value(minus(*a, *b, src_.type)) : std::nullopt; };
  const auto unless_missing = [&](Value sample) { return sample && holes_.has(*sample) ? std::nullopt : sample; };
  Value value;
  switch (operation_) {
    case open: value = pass(first_pass_, p, dilate); break;
    case close: value = pass(first_pass_, p, erode); break;
    case top_hat: value = difference(unless_missing(src_(p.x, p.y)), pass(first_pass_, p, dilate)); break;
    case black_hat: value = difference(pass(first_pass_, p, erode), unless_missing(src_(p.x, p.y))); break;
    case gradient: value = difference(pass(src_, p, dilate), unless_missing(pass(src_, p, erode))); break;
    default: value = pass(src_, p, operation_);
  }
  if (!value) return {};
  Expected expected = Expected::exactly(to_sample(src_.type, *value));
  expected.signed_zero = mask_.heights.empty();  // A height of 0 has no defined sign.
  return expected;
}

Expected order_statistic(const Plane& src, Point p, const Window& window, const Cells& mask,
                         std::optional<std::int64_t> index, Rounding rounding) {
  std::vector<Real> values;
  values.reserve(window.size.area());
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, Real value) {
    if (mask.cells.empty() || mask.cells[j * window.size.width + i] != 0) values.push_back(value);
  });
  if (values.empty()) return Expected::exactly(0);
  if (std::ranges::any_of(values, [](Real value) { return std::isnan(value); })) return Expected::exactly(NAN);

  const auto at = [&](std::int64_t rank) {
    std::nth_element(values.begin(), values.begin() + rank, values.end(), [](Real a, Real b) { return below(a, b); });
    return values[rank];
  };
  const std::int64_t count = std::ssize(values);
  if (index) return Expected::exactly(at(std::min(*index, count - 1)));
  if (count % 2 == 1) return Expected::exactly(at(count / 2));
  return Expected::exactly(mean(at(count / 2 - 1), at(count / 2), src.type, rounding));
}

}  // namespace tamis::reference
