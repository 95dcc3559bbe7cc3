// A large flat mask on volumes, at the cost of an image's mask for each of its slices that differ.
//
// A layer is one slice's cells, drawn out along z for as far as the mask has them all. That is a pass along z and then
// a job for images. A last job goes through the layers' results.
#pragma once

#include "filters/volume/cuboid.hpp"

namespace tamis::detail {

/// False, with nothing done, if one pass would be sooner.
bool run_in_layers(const CuboidExtremum& whole, Call& call);

}  // namespace tamis::detail
