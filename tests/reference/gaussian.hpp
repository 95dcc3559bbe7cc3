// The Gaussian and the filters that are made from it, as SciPy and scikit-image define them.
#pragma once

#include <cmath>
#include <numeric>

#include "reference/filters.hpp"

namespace tamis::reference {

/// One axis of a Gaussian.
struct Bell {
  double sigma;
  int order = 0;
  std::int64_t taps = 2 * std::llround(4 * sigma) + 1;

  /// As a correlation takes them.
  [[nodiscard]] std::vector<Real> weights() const {
    if (sigma == 0) return {1};
    // Each derivative of q(x) x bell(x) is (q'(x) - x q(x) / sigma^2) x bell(x).
    std::vector<Real> q{1};
    for (int n = 0; n < order; ++n) {
      std::vector<Real> next(q.size() + 1);
      for (std::size_t power = 0; power < q.size(); ++power) {
        if (power > 0) next[power - 1] += power * q[power];
        next[power + 1] -= q[power] / (Real{sigma} * sigma);
      }
      q = next;
    }
    const auto x = [&](std::int64_t i) { return (taps - 1) / Real{2} - i; };
    const auto bell = [&](std::int64_t i) { return std::exp(-x(i) * x(i) / (2 * Real{sigma} * sigma)); };
    Real total = 0;
    for (std::int64_t i = 0; i < taps; ++i) total += bell(i);
    std::vector<Real> row(taps);
    for (std::int64_t i = 0; i < taps; ++i) {
      const auto horner = [&](Real sum, Real coefficient) { return sum * x(i) + coefficient; };
      row[i] = std::accumulate(q.rbegin(), q.rend(), Real{0}, horner) * bell(i) / total;
    }
    return row;
  }
};

class Gaussian {
 public:
  /// Only the border of `placement` counts, since a Gaussian is centred.
  Gaussian(Bell x, Bell y, const Window& placement = {})
      : weights_{{}, x.weights(), y.weights(), 1, false}, window_(placement), order_(x.order + y.order) {
    window_.size = {std::ssize(weights_.along_x), std::ssize(weights_.along_y)};
    window_.anchor = {window_.size.width / 2, window_.size.height / 2};
  }

  /// For a `placement` that has slices.
  Gaussian(Bell x, Bell y, Bell z, const Window& placement) : Gaussian(x, y, placement) {
    const std::vector<Real> along_z = z.weights();
    weights_.along_y = down_all_slices(weights_.along_y, along_z);
    window_.size.height = std::ssize(weights_.along_y);
    window_.slices->window_depth = std::ssize(along_z);
    window_.slices->anchor_z = std::ssize(along_z) / 2;
    order_ += z.order;
  }

  Estimate operator()(const Plane& src, Point p) const {
    Estimate sum = float_sum(src, p, window_, weights_);
    // The weights are themselves computed in double, which shows in an f64 result, and most in a derivative.
    if (src.type == Type::f64) sum.error *= order_ == 0 ? 8 : 4096;
    return sum;
  }

 private:
  Weights weights_;
  Window window_;
  int order_;
};

/// a + factor x b.
inline Estimate combined(Estimate a, Real factor, Estimate b, Type src) {
  const Real size = std::abs(a.value) + std::abs(factor * b.value);
  return {a.value + factor * b.value,
          a.error + std::abs(factor) * b.error + size * (src == Type::f64 ? 0x1p-51 : 0x1p-22)};
}

inline Estimate gaussian_laplace(const Gaussian& twice_along_x, const Gaussian& twice_along_y, const Plane& src,
                                 Point p) {
  return combined(twice_along_x(src, p), 1, twice_along_y(src, p), src.type);
}

inline Estimate difference_of_gaussians(const Gaussian& low, const Gaussian& high, const Plane& src, Point p) {
  return combined(low(src, p), -1, high(src, p), src.type);
}

inline Estimate unsharp(const Gaussian& blur, double amount, double threshold, const Plane& src, Point p) {
  const Estimate original{src(p.x, p.y)};
  const Estimate detail = combined(original, -1, blur(src, p), src.type);
  if (std::abs(detail.value) + detail.error < threshold) return original;
  Estimate sharpened = combined(original, amount, detail, src.type);
  // Within the error of the threshold, either is right.
  if (threshold > 0 && std::abs(detail.value) - detail.error < threshold)
    sharpened.error += std::abs(amount * detail.value);
  return sharpened;
}

}  // namespace tamis::reference
