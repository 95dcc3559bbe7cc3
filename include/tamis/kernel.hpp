#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

#include "tamis/view.hpp"

namespace tamis {

/// The weights of a linear filter, over a divisor. Cheap to copy.
///
/// With `i32` weights and an integer image the result is exact. `f32` and `f64` weights give a float sum.
class TAMIS_API Kernel {
 public:
  /// Rows of weights, top to bottom: `Kernel{{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}`.
  Kernel(std::initializer_list<std::initializer_list<double>> rows);

  /// A copy of `size.area()` weights, row by row. Here and above, they are `i32` if all are whole numbers that fit.
  Kernel(Size size, std::span<const double> weights);

  /// Refers to the caller's weights: one channel of `i32`, `f32` or `f64`, on the host or a GPU. Host weights must
  /// live until the filter returns, GPU weights until it has run.
  explicit Kernel(ConstView weights) : weights_(weights) {}

  /// The same weights over `divisor`, which is not 0.
  [[nodiscard]] Kernel divided_by(std::int32_t divisor) const {
    Kernel result = *this;
    result.divisor_ = divisor;
    return result;
  }

  /// One row of `taps` Gaussian weights, centred, that sum to 1. With `taps` 0 it reaches 4 sigma to either side.
  static Kernel gaussian(double sigma, std::int64_t taps = 0);

  [[nodiscard]] ConstView weights() const { return weights_; }
  [[nodiscard]] Size size() const { return weights_.size; }
  [[nodiscard]] std::int32_t divisor() const { return divisor_; }

 private:
  ConstView weights_;
  std::int32_t divisor_ = 1;
  std::shared_ptr<const void> memory_;
};

}  // namespace tamis
