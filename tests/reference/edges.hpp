// Canny's edges and Harris's response.
#pragma once

#include <algorithm>
#include <span>

#include "reference/gradient.hpp"
#include "tamis/edges.hpp"

namespace tamis::reference {

/// 1 on the edges in `region`, and 0 elsewhere. It takes no sigma. It is exact for samples whose gradients are.
class Canny {
 public:
  Canny(std::span<const Plane> channels, Rect region, const CannyOptions& options)
      : channels_(channels), region_(region), options_(options), as_npp_(options.rules == CannyRules::npp) {
    for (std::int64_t y = -1; y <= region.height; ++y) {
      for (std::int64_t x = -1; x <= region.width; ++x) measured_.push_back(measure(x, y));
    }
  }

  [[nodiscard]] Plane edges(Real low, Real high) const {
    Plane result{Type::boolean, region_.size()};
    std::vector<Point> open;
    for (std::int64_t y = 0; y < region_.height; ++y) {
      for (std::int64_t x = 0; x < region_.width; ++x) {
        if (thinned({x, y}) > high) open.push_back({x, y});
      }
    }
    while (!open.empty()) {
      const Point p = open.back();
      open.pop_back();
      if (p.x < 0 || p.y < 0 || p.x >= region_.width || p.y >= region_.height || result(p.x, p.y) != 0) continue;
      if (as_npp_ ? thinned(p) < low : thinned(p) <= low) continue;
      result(p.x, p.y) = 1;
      for (int n = 0; n < 9; ++n) open.push_back({p.x + n % 3 - 1, p.y + n / 3 - 1});
    }
    return result;
  }

 private:
  struct Measured {
    Real x = 0;
    Real y = 0;
    Real magnitude = 0;
  };

  [[nodiscard]] Measured measure(std::int64_t x, std::int64_t y) const {
    if (as_npp_)
      x = std::clamp<std::int64_t>(x, 0, region_.width - 1), y = std::clamp<std::int64_t>(y, 0, region_.height - 1);
    const Point p{region_.x + x, region_.y + y};
    const Size size = channels_.front().size;
    if (p.x < 0 || p.y < 0 || p.x >= size.width || p.y >= size.height) return {};
    const GradientOptions how{.kernel = options_.kernel,
                              .norm = options_.norm,
                              .border = options_.border,
                              .border_value = options_.border_value};
    Measured best;
    Real greatest = -1;
    for (const Plane& channel : channels_) {
      const Slopes slopes(channel, p, how);
      const Real steepness = (as_npp_ ? slopes.length() : slopes.magnitude()).value;
      if (steepness > greatest) greatest = steepness, best = {slopes.x.value, slopes.y.value, slopes.magnitude().value};
    }
    if (as_npp_) best.magnitude = std::min<Real>(std::floor(best.magnitude), 32767);
    return best;
  }

  [[nodiscard]] const Measured& at(Point p) const { return measured_[(p.y + 1) * (region_.width + 2) + p.x + 1]; }

  /// The magnitude on a ridge, and 0 off it.
  [[nodiscard]] Real thinned(Point p) const {
    constexpr Real tangent = 13573.0 / 32768;
    const auto [x, y, own] = at(p);
    const Point step = std::abs(y) <= tangent * std::abs(x)        ? Point{1, 0}
                       : std::abs(y) > (2 + tangent) * std::abs(x) ? Point{0, 1}
                                                                   : Point{x * y > 0 ? 1 : -1, 1};
    const Real before = at({p.x - step.x, p.y - step.y}).magnitude;
    const Real after = at({p.x + step.x, p.y + step.y}).magnitude;
    if (as_npp_) return own >= before && own >= after ? own : 0;
    return own > before && (step.x * step.y == 0 ? own >= after : own > after) ? own : 0;
  }

  std::span<const Plane> channels_;
  Rect region_;
  CannyOptions options_;
  bool as_npp_;
  std::vector<Measured> measured_;
};

/// `unit` is the relative rounding error of the filter's arithmetic. The error is infinite where that may overflow.
inline Estimate harris(const Plane& src, Point p, const HarrisOptions& options, Real unit) {
  const GradientOptions how{.kernel = options.kernel, .border = options.border, .border_value = options.border_value};
  const auto [width, height] = options.window;
  Real xx = 0;
  Real xy = 0;
  Real yy = 0;
  Real greatest_trace = 0;
  for (std::int64_t cell = 0; cell < width * height; ++cell) {
    const Point q{source_index(p.x + cell % width - width / 2, src.size.width, options.border),
                  source_index(p.y + cell / width - height / 2, src.size.height, options.border)};
    if (q.x < 0 || q.y < 0) continue;
    const Slopes slopes(src, q, how);
    xx += slopes.x.value * slopes.x.value;
    xy += slopes.x.value * slopes.y.value;
    yy += slopes.y.value * slopes.y.value;
    for (const Estimate slope : {slopes.x, slopes.y})
      greatest_trace += std::pow(std::abs(slope.value) + slope.error, 2);
  }
  const Real doubt = greatest_trace - (xx + yy) + (width + height + 8) * unit * greatest_trace;
  const bool overflows = unit > 0x1p-53 && greatest_trace > 1e19;
  return {options.scale * (xx * yy - xy * xy - options.k * (xx + yy) * (xx + yy)),
          overflows ? INFINITY : 4 * std::abs(options.scale) * greatest_trace * std::abs(doubt)};
}

}  // namespace tamis::reference
