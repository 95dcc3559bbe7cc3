// The GPU's methods for pyramids. methods.cu lists them.
#pragma once

#include "ops/pyramid/op.hpp"

namespace tamis::detail::gpu {

Fit fit_tiled(const PyramidStep& job, const Call& call);
bool go_down_in_tiles(const PyramidStep& job, Call& call);

Fit fit_strips(const PyramidStep& job, const Call& call);
bool go_down_in_strips(const PyramidStep& job, Call& call);

Fit fit_columns(const PyramidStep& job, const Call& call);
bool go_up_in_columns(const PyramidStep& job, Call& call);

}  // namespace tamis::detail::gpu
