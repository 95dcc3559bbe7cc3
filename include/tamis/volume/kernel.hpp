#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "tamis/volume/view.hpp"

namespace tamis::volume {

/// The weights of a linear filter in three dimensions, over a divisor. Cheap to copy.
///
/// With `i32` weights and an integer volume the result is exact. `f32` and `f64` weights give a float sum.
class TAMIS_API Kernel {
 public:
  /// A copy of `size.count()` weights, slice by slice and row by row. They are `i32` if all are whole numbers that fit.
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

  [[nodiscard]] ConstView weights() const { return weights_; }
  [[nodiscard]] Size size() const { return weights_.size(); }
  [[nodiscard]] std::int32_t divisor() const { return divisor_; }

 private:
  ConstView weights_;
  std::int32_t divisor_ = 1;
  std::shared_ptr<const void> memory_;
};

}  // namespace tamis::volume
