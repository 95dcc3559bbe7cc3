#pragma once

#include <numeric>

#include "filters/volume/separable.hpp"
#include "ops/gradient/op.hpp"

namespace tamis::detail {

/// A `Derivative` in three dimensions: its weights across the derivative's axis apply along both of the others.
/// A `Weight` is `std::int32_t` for exact sums of integers, or `double` for float sums.
template <class Weight>
class DerivativeFactors {
 public:
  explicit DerivativeFactors(Derivative kernel) : weights_(weights_of(kernel)) {
    std::ranges::copy(weights_.along, along_.begin());
    std::ranges::copy(weights_.across, across_.begin());
  }

  [[nodiscard]] volume::Size window() const { return {weights_.side, weights_.side, weights_.side}; }
  /// What a slope of 1 gives.
  [[nodiscard]] double gain() const { return weights_.gain() * std::reduce(across_.begin(), across_.end()); }

  /// It refers to this object's weights.
  [[nodiscard]] SeparableCorrelation job(const VolumeStencil& stencil, volume::Axis axis) const {
    const auto factor = [&](volume::Axis own) {
      return Cells::dense((own == axis ? along_ : across_).data(), type_of<Weight>, weights_.side, 1);
    };
    return {stencil, {factor(volume::Axis::x), factor(volume::Axis::y), factor(volume::Axis::z)}};
  }

 private:
  DerivativeWeights weights_;
  std::array<Weight, DerivativeWeights::max_side> along_{};
  std::array<Weight, DerivativeWeights::max_side> across_{};
};

}  // namespace tamis::detail
