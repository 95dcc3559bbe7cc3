// Sums and extrema over volumes. A full cuboid takes a pass along z, and then one over the slices that it gives.
#pragma once

#include "core/volume/job.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

/// dst(p) = the sum of the window, over the divisor: its number of cells for a mean, else 1.
struct CuboidSum {
  VolumeStencil stencil;
  std::int64_t divisor;
  bool is_exact = !is_float(stencil.src.front.type);  ///< Also for doubles that are sums of integers.
};

void run(const CuboidSum& job, Call& call);

/// With a mask, it takes one pass, or goes in layers.
struct CuboidExtremum : OnVolumes<Extremum> {};

void run(const CuboidExtremum& whole, Call& call);

}  // namespace tamis::detail
