// Splits a separable job into a chain: a pass down the columns, and a pass along the rows.
#pragma once

#include "core/chain.hpp"
#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

/// The two passes for one band of dst. The first also covers the columns beyond the image's edge, so only it meets
/// the border. Only the second has the epilogue.
struct Passes {
  Stencil columns;
  Stencil rows;
};

enum class Between : bool {
  upright,
  transposed,  ///< Both passes run down columns, and each writes its result transposed.
};

/// Calls `run` for each band, of as many as the scratch bound requires.
void in_two_passes(Call& call, const Stencil& stencil, Type between_type, Between between,
                   const std::function<void(const Passes&)>& run);

}  // namespace tamis::detail::gpu
