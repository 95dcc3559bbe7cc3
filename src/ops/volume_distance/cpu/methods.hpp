#pragma once

#include <functional>

#include "ops/distance/op.hpp"
#include "ops/volume_distance/op.hpp"

namespace tamis::detail::cpu {

/// A double holds the square of a side up to this long exactly.
inline constexpr std::int32_t longest_side_for_doubles = 1 << 26;

/// What `RowOutputs` needs, to write these images of the job's outputs.
inline DistanceMap outputs_of(const VolumeDistanceMap& job, const View& distance, const View& squared) {
  return {.spacing = {job.spacing.x, job.spacing.x},
          .max_distance = job.max_distance,
          .rounding = job.rounding,
          .distance = distance,
          .squared = squared};
}

bool distance_along_line(const VolumeDistanceMap& job, Call& call);
bool distance_by_bisection(const VolumeDistanceMap& job, Call& call);
bool distance_by_envelopes(const VolumeDistanceMap& job, Call& call);

/// Calls `work(first, count)` for runs of the job's planes, on as many threads as the scratch bound has room for if
/// each takes `bytes`. Where it can, a run has a multiple of `group` planes.
void for_each_run_of_planes(const VolumeDistanceMap& job, const Call& call, std::int64_t group, std::int64_t bytes,
                            const std::function<void(std::int64_t first, std::int64_t count)>& work);

}  // namespace tamis::detail::cpu
