#pragma once

#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// dst(p) = sum over cells i of weight(i) x src(p + origin + i), over the divisor.
struct Correlation {
  Stencil stencil;
  Cells weights;  ///< Of the window's size; or, if separable, one row that runs along x.
  Cells along_y;  ///< If separable, one row that runs along y; else absent.
  std::int64_t divisor;
  Rounding rounding;

  [[nodiscard]] TAMIS_HD bool separable() const { return static_cast<bool>(along_y); }
  /// Integer weights and samples, whose sum must be exact.
  [[nodiscard]] TAMIS_HD bool exact() const {
    return !is_float(stencil.src.type) && weights.type == Type::i32 && (!separable() || along_y.type == Type::i32);
  }
};

template <>
Methods<Correlation> cpu_methods();
template <>
Methods<Correlation> cuda_methods();

}  // namespace tamis::detail
