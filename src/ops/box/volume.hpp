// Sums and means over a cuboid: a pass along z, and a box on the slices that it gives.
#pragma once

#include "core/volume/stencil.hpp"

namespace tamis::detail {

/// dst(p) = the sum of the window, over the divisor: its number of cells for a mean, else 1.
struct CuboidSum {
  VolumeStencil stencil;
  std::int64_t divisor;
};

void run(const CuboidSum& job, Call& call);

}  // namespace tamis::detail
