// The GPU's methods for distances in volumes. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "ops/volume_distance/runs.hpp"

namespace tamis::detail::gpu {

/// The search keeps a voxel's way to its nearest in one word: as its square if it can, or else as steps along y and z.
inline bool has_ways_as_squares(const VolumeDistanceMap& job) {
  const auto [width, height, depth] = job.src.size();
  return job.isotropic() && job.nearest.empty() && std::max({width, height, depth}) <= 1 << 15 &&
         width * width + height * height + depth * depth < (1 << 29) - 1;
}
inline bool is_searchable(const VolumeDistanceMap& job) {
  const auto [width, height, depth] = job.src.size();
  return has_ways_as_squares(job) || (std::max(width, depth) <= 1 << 15 && height <= 1 << 12);
}

bool distance_by_search(const VolumeDistanceMap& job, Call& call);
bool distance_by_envelopes(const VolumeDistanceMap& job, Call& call);

/// Both start with this.
Runs find_runs(const VolumeDistanceMap& job, Call& call);

}  // namespace tamis::detail::gpu
