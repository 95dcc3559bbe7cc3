// The bilateral filter.
#pragma once

#include <numbers>

#include "core/absence.hpp"
#include "core/depth.hpp"
#include "core/method.hpp"
#include "core/result_types.hpp"
#include "tamis/gradient.hpp"
#include "tamis/volume/types.hpp"

namespace tamis::detail {

/// dst = centre + the weighted mean of the window's differences from it, in which the centre has the weight 1. So a
/// flat image stays flat, an offset costs no precision, and the weights never add up to 0.
///
/// A weight is 2^(nearness - `range_falloff` x the difference squared). The window is centred.
///
/// A sample that does not count is read as `absent`, whose weight is 0 beside any other. So the sums need no test, and
/// the outputs of missing samples are overwritten.
struct BilateralMean {
  Stencil stencil = {};  ///< It takes no epilogue.
  Cells mask = {};
  volume::PerAxis<double> space_falloff = {};
  double range_falloff = 0;
  int joint_channels = 1;  ///< How many make up a difference: 1, or all that are written.
  Norm norm = Norm::l2;
  Absence absence = {};

  /// exp(-x^2 / 2 sigma^2) = 2^(-falloff x^2).
  static double falloff_for(double sigma) { return std::numbers::log2e / (2 * sigma * sigma); }

  [[nodiscard]] bool computes_in_floats() const {
    return unrounded_sum_type(stencil.src.type, stencil.dst.type) == Type::f32;
  }

  /// The cell on the output, in a window of `depth` slices whose rows take turns.
  [[nodiscard]] TAMIS_HD Point middle(int depth) const {
    return {stencil.window.width / 2, stencil.window.height / depth / 2 * depth + depth / 2};
  }

  /// The logarithm of a cell's weight for its distance; or above 0 for a cell to pass over, as the middle one is.
  [[nodiscard]] TAMIS_HD double nearness(const Cells& cells, int i, int j, int depth) const {
    const Point own = middle(depth);
    if ((i == own.x && j == own.y) || !cells.is_set(i, j)) return 1;
    const auto squared = [](std::int64_t steps) { return static_cast<double>(steps * steps); };
    return -(space_falloff.x * squared(i - own.x) + space_falloff.y * squared(j / depth - own.y / depth) +
             space_falloff.z * squared(j % depth - depth / 2));
  }
};

inline bool treats_channels_alike(const BilateralMean& job) { return job.joint_channels == 1; }

template <>
Methods<BilateralMean> cpu_methods();
template <>
Methods<BilateralMean> cuda_methods();

}  // namespace tamis::detail
