#include <algorithm>
#include <cmath>

#include "reference/filters.hpp"

namespace tamis::reference {
namespace {

bool below(double a, double b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }

}  // namespace

MorphologyOf::MorphologyOf(const Plane& src, Morphology operation, const Window& window, const Cells& mask)
    : src_(src), operation_(operation), window_(window), mask_(mask) {
  using enum Morphology;
  const bool opens = operation == open || operation == top_hat;
  if (!opens && operation != close && operation != black_hat) return;
  first_pass_ = src;
  for (std::int64_t y = 0; y < src.size.height; ++y) {
    for (std::int64_t x = 0; x < src.size.width; ++x) first_pass_(x, y) = pass(src, {x, y}, opens ? erode : dilate);
  }
}

double MorphologyOf::pass(const Plane& plane, Point p, Morphology operation) const {
  using enum Morphology;
  const bool least = operation == minimum || operation == erode;
  Window window = window_;
  window.reflected = operation == dilate && window_.reflected;

  std::optional<double> best;
  window.for_each(plane, p, [&](std::int64_t i, std::int64_t j, double value) {
    const std::int64_t cell = j * window.size.width + i;
    if (!mask_.cells.empty() && mask_.cells[cell] == 0) return;
    if (!mask_.heights.empty()) value += operation == erode ? -mask_.heights[cell] : mask_.heights[cell];
    if (!best || std::isnan(value) || (least ? below(value, *best) : below(*best, value))) best = value;
  });
  return static_cast<double>(best ? to_sample(plane.type, *best) : (least ? highest(plane.type) : lowest(plane.type)));
}

Expected MorphologyOf::operator()(Point p) const {
  using enum Morphology;
  double value = 0;
  switch (operation_) {
    case open: value = pass(first_pass_, p, dilate); break;
    case close: value = pass(first_pass_, p, erode); break;
    case top_hat: value = src_(p.x, p.y) - pass(first_pass_, p, dilate); break;
    case black_hat: value = pass(first_pass_, p, erode) - src_(p.x, p.y); break;
    case gradient: value = pass(src_, p, dilate) - pass(src_, p, erode); break;
    default: value = pass(src_, p, operation_);
  }
  Expected expected = Expected::exactly(to_sample(src_.type, value));
  expected.signed_zero = mask_.heights.empty();  // A height of 0 has no defined sign.
  return expected;
}

Expected order_statistic(const Plane& src, Point p, const Window& window, const Cells& mask,
                         std::optional<std::int64_t> index, Rounding rounding) {
  std::vector<double> values;
  values.reserve(window.size.area());
  window.for_each(src, p, [&](std::int64_t i, std::int64_t j, double value) {
    if (mask.cells.empty() || mask.cells[j * window.size.width + i] != 0) values.push_back(value);
  });
  if (values.empty()) return Expected::exactly(0);
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return Expected::exactly(NAN);

  const auto at = [&](std::int64_t rank) {
    std::nth_element(values.begin(), values.begin() + rank, values.end(),
                     [](double a, double b) { return below(a, b); });
    return values[rank];
  };
  const std::int64_t count = std::ssize(values);
  if (index) return Expected::exactly(at(std::min(*index, count - 1)));
  if (count % 2 == 1) return Expected::exactly(at(count / 2));
  return Expected::exactly(to_sample(src.type, at(count / 2 - 1) / 2 + at(count / 2) / 2, rounding));
}

}  // namespace tamis::reference
