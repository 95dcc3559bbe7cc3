// The checks of the kernels that a caller gives or names, on images and on volumes.
#pragma once

#include "core/stencil_call.hpp"
#include "tamis/gradient.hpp"

namespace tamis::detail {

template <class AnyCall, class AnyKernel>
Cells check_kernel(AnyCall& call, const char* argument, const AnyKernel& kernel, Flip flip) {
  const Cells weights = call.check_cells(argument, kernel.weights(), {Type::i32, Type::f32, Type::f64});
  if (kernel.divisor() == 0) call.refuse(ErrorCode::bad_value, argument, "'s divisor is 0; it may be anything else");
  return flip == Flip::yes ? weights.flipped() : weights;
}

/// One factor of a separable kernel.
inline Cells as_row(const Call& call, const char* argument, const Cells& weights) {
  if (weights.width != 1 && weights.height != 1) {
    call.refuse(ErrorCode::bad_window, argument, " is ", Size{weights.width, weights.height},
                "; it must be one row or one column");
  }
  return weights.height == 1 ? weights : weights.transposed();
}

inline void check_derivative(const Call& call, Derivative kernel, Norm norm) {
  if (kernel > Derivative::sobel5 || norm > Norm::l1) {
    call.refuse(ErrorCode::bad_value, "kernel is ", name(kernel), " and norm is ", name(norm),
                "; they must be a Derivative and a Norm");
  }
}

}  // namespace tamis::detail
