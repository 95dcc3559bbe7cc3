// The method `wide_vectors`: vector_strip.hpp's walk for the 3x3 and 5x5 sums that need doubles.
#pragma once

#include "core/cells.hpp"
#include "core/method.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// It takes one channel of u16, i32 or u32 to the same type, or of f32 to f64.
Fit fit_wide_vector_sums(const Stencil& stencil, const Call& call);

/// The weights are finite. With `along_y`, they are the factor along x. Only a full kernel of whole weights for u16 may
/// be on the GPU.
bool sum_in_wide_vectors(const Stencil& stencil, const Cells& weights, const Cells& along_y, std::int64_t divisor,
                         const Call& call);

}  // namespace tamis::detail::gpu
