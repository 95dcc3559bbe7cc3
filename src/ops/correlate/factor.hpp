// Finds the kernels that are a row times a column.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "ops/correlate/op.hpp"

namespace tamis::detail {

/// Below this, two passes save too little to look for them, and the error bound leaves little room for their rounding.
inline bool worth_factoring(const Cells& weights) {
  return weights.count() >= 49 && weights.width > 2 && weights.height > 2;
}

/// The row and the column through the largest weight, which give the factors if there are any.
///
/// An exact job gets exact factors that fit 32 bits, and keeps its divisor. Any other's take the divisor in, and the
/// magnitudes along x sum to 1; so for a mean no float overflows between the passes, whichever comes first.
class Factoring {
 public:
  TAMIS_HD Factoring(const Correlation& job, int pivot_x, int pivot_y)
      : job_(job), pivot_x_(pivot_x), pivot_y_(pivot_y), exact_(job.exact()) {
    for (int x = 0; x < job.weights.width; ++x) {
      const double magnitude = fabs(job.weights.number(x, pivot_y));
      scale_ = exact_ ? common_divisor(static_cast<std::uint32_t>(magnitude), static_cast<std::uint32_t>(scale_))
                      : scale_ + magnitude;
    }
    pivot_factor_ = along_x(pivot_x) * taken_divisor();
  }

  [[nodiscard]] TAMIS_HD double along_x(int x) const { return job_.weights.number(x, pivot_y_) / scale_; }
  [[nodiscard]] TAMIS_HD double along_y(int y) const { return job_.weights.number(pivot_x_, y) / pivot_factor_; }

  /// Whether its two factors give a weight. Never if a weight on the way is not finite, or all are 0.
  [[nodiscard]] TAMIS_HD bool explains(double weight, double along_x, double along_y) const {
    if (exact_) return along_y == trunc(along_y) && along_y <= INT32_MAX && along_x * along_y == weight;
    const bool doubles = job_.stencil.src.type == Type::f64 || job_.stencil.dst.type == Type::f64;
    const double tolerance = 8 * (doubles ? 0x1p-53 : 0x1p-24) * fabs(weight);
    return fabs(along_x * along_y * taken_divisor() - weight) <= tolerance && tolerance < HUGE_VAL;
  }

 private:
  /// nvcc compiles `std::gcd` for the GPU without complaint, to code that gives wrong answers.
  TAMIS_HD static std::uint32_t common_divisor(std::uint32_t a, std::uint32_t b) {
    while (b != 0) a = std::exchange(b, a % b);
    return a;
  }

  [[nodiscard]] TAMIS_HD double taken_divisor() const { return exact_ ? 1 : static_cast<double>(job_.divisor); }

  const Correlation& job_;
  int pivot_x_;
  int pivot_y_;
  bool exact_;
  double scale_ = 0;
  double pivot_factor_;
};

/// `job`, with the factors of its weights in their place.
inline Correlation with_factors(const Correlation& job, const Cells& along_x, const Cells& along_y) {
  return {job.stencil, along_x, along_y, job.exact() ? job.divisor : 1, job.tolerance};
}

/// Calls `use` with a job whose kernel is not given as factors: as a separable one, if the host can see that it has
/// them.
void with_factors_if_any(const Correlation& job, const std::function<void(const Correlation&)>& use);

/// An exact `job` with a full kernel. If it has factors, which are on the host, `products` gets theirs, which must fit.
inline Correlation multiplied_out(Correlation job, std::vector<std::int32_t>& products) {
  if (!job.separable()) return job;
  for (int y = 0; y < job.along_y.width; ++y) {
    for (int x = 0; x < job.weights.width; ++x)
      products.push_back(job.weights.at<std::int32_t>(x) * job.along_y.at<std::int32_t>(y));
  }
  job.weights = Cells::dense(products.data(), Type::i32, job.weights.width, job.along_y.width);
  job.along_y = {};
  return job;
}

}  // namespace tamis::detail
