// Weighted sums.
#pragma once

#include "core/absence.hpp"
#include "core/method.hpp"
#include "core/result_types.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// dst(p) = sum over cells i of weight(i) x src(p + origin + i), over the divisor.
struct Correlation {
  Stencil stencil;
  Cells weights = {};  ///< Of the window's size; or, if separable, one row that runs along x.
  Cells along_y = {};  ///< If separable, one row that runs along y; else absent.
  std::int64_t divisor = 1;
  /// A method may add an error of this x the image's largest finite |sample| x the sum of |weights| / |divisor|, even
  /// to a job that is `exact()`. NaN and Inf must still reach only the windows that hold them.
  double tolerance = 0;

  [[nodiscard]] Type unrounded_type() const { return unrounded_sum_type(stencil.src.type, stencil.dst.type); }
  [[nodiscard]] TAMIS_HD bool separable() const { return static_cast<bool>(along_y); }
  [[nodiscard]] bool has_gpu_weights() const { return weights.on_gpu || along_y.on_gpu; }
  [[nodiscard]] int weight_count() const { return weights.count() + along_y.count(); }
  /// Integer weights and samples, whose sum must be exact.
  [[nodiscard]] TAMIS_HD bool exact() const {
    return !is_float(stencil.src.type) && weights.type == Type::i32 && (!separable() || along_y.type == Type::i32);
  }
};

template <>
Methods<Correlation> cpu_methods();
template <>
Methods<Correlation> cuda_methods();
template <>
Methods<OfPresent<Correlation>> cpu_methods();
template <>
Methods<OfPresent<Correlation>> cuda_methods();

}  // namespace tamis::detail
