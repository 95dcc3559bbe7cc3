// The border `ignore` on an image with no missing samples. It changes only the outputs whose windows leave the image.
#pragma once

#include "core/absence.hpp"
#include "core/volume/chain.hpp"

namespace tamis::detail {

using StencilWork = std::function<void(const VolumeStencil&)>;

/// Runs `plain` with another border, and then `of_present` on the slabs of dst that meet the border. False, with
/// nothing done, if samples may be missing or it would save too little.
bool run_with_rim(const VolumeStencil& stencil, const Absence& absence, const Call& call, const StencilWork& plain,
                  const StencilWork& of_present);

}  // namespace tamis::detail
