// The GPU's methods for distances. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cuda/runtime.hpp"
#include "ops/distance/op.hpp"

namespace tamis::detail::gpu {

inline constexpr int band_height = 32;  ///< The rows whose sites share a word.

/// With a tile's overhang, two squares of up to this add up to less than 2^31.
inline constexpr int most_tiled_side = 32'700;

inline bool has_short_sides(const DistanceMap& job) {
  return std::max(job.src.size.width, job.src.size.height) <= most_tiled_side;
}
/// Whether 32 bits hold the costs.
inline bool has_narrow_costs(const DistanceMap& job) { return job.isotropic() && has_short_sides(job); }

/// A low, wide image is turned on its side, so that the bands of columns.cuh are full.
inline bool is_turned(const DistanceMap& job) {
  return job.src.size.height <= band_height && job.src.size.width > job.src.size.height;
}

bool distance_in_narrow_images(const DistanceMap& job, Call& call);
bool distance_in_tiles(const DistanceMap& job, Call& call);
bool distance_with_sites(const DistanceMap& job, Call& call);
bool distance_by_anchors(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::gpu
