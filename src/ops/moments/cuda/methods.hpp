// The GPU's methods for moments. methods.cpp chooses among them.
#pragma once

#include "ops/moments/op.hpp"

namespace tamis::detail::gpu {

/// A threshold's results may be bools, which these write as bytes.
inline Stencil with_bytes_for_bools(Stencil stencil) {
  if (stencil.dst.type == Type::boolean) stencil.result = stencil.dst.type = Type::u8;
  return stencil;
}

Fit fit_whole(const Moments& job, const Call& call);
bool moments_of_whole_images(const Moments& job, Call& call);

Fit fit_strips(const Moments& job, const Call& call);
bool moments_in_strips(const Moments& job, Call& call);

Fit fit_vectors(const Moments& job, const Call& call);
bool threshold_in_vectors(const Moments& job, Call& call);

bool moments_fused(const Moments& job, Call& call);
bool moments_in_two_passes(const Moments& job, Call& call);
bool moments_general(const Moments& job, Call& call);

}  // namespace tamis::detail::gpu
