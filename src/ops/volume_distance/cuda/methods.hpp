// The GPU's methods for distances in volumes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "ops/volume_distance/runs.hpp"

namespace tamis::detail::gpu {

/// The search keeps a voxel's way to its nearest in one word.
constexpr bool is_searchable(volume::Size size) {
  return size.width <= 1 << 14 && size.height <= 1 << 13 && size.depth <= 1 << 14 &&
         size.width * size.width + size.height * size.height + size.depth * size.depth < (1 << 29) - 1;
}

bool distance_by_search(const VolumeDistanceMap& job, Call& call);
bool distance_by_envelopes(const VolumeDistanceMap& job, Call& call);

/// Both start with this.
Runs find_runs(const VolumeDistanceMap& job, Call& call);

}  // namespace tamis::detail::gpu
