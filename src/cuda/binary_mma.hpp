#pragma once

#include "core/call.hpp"

namespace tamis::detail::gpu {

/// Whether the card's tensor cores multiply matrices of bits. Cards after sm_90 emulate that, even for code that was
/// compiled from an earlier card's PTX, so `__CUDA_ARCH__` cannot tell.
bool has_binary_mma(const Call& call);

}  // namespace tamis::detail::gpu
