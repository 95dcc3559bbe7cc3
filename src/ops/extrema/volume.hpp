#pragma once

#include "core/volume/job.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

/// A full cuboid takes a pass along z, and then one over the slices that it gives. Any other mask takes one pass.
void run(const OnVolumes<Extremum>& whole, Call& call);

}  // namespace tamis::detail
