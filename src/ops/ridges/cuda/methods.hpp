// The GPU's methods for ridges. methods.cu lists them.
#pragma once

#include "ops/ridges/op.hpp"

namespace tamis::detail::gpu {

Fit fit_row(const Ridges& job, const Call& call);
bool ridges_along_row(const Ridges& job, Call& call);

bool ridges_in_tiles(const Ridges& job, Call& call);

}  // namespace tamis::detail::gpu
