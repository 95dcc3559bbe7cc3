// Many channels on a GPU, as a batch of images of one channel each. cuda/ implements it.
#pragma once

#include "core/hand_on.hpp"

namespace tamis::detail::gpu {

/// With `needs_planes`, the operation has no quick method for several channels, however few or small.
Fit fit_planar(const Stencil& stencil, const Call& call, bool needs_planes = false);

/// Calls `work` for as few groups of channels as fit `share` of the scratch that is left. False, with nothing done, if
/// not even one channel does.
bool in_planes(const JobImages& images, Call& call, double share, const ImageWork& work);

}  // namespace tamis::detail::gpu
