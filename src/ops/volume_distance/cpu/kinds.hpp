// All that the CPU's methods read of src.
#pragma once

#include "ops/volume_distance/runs.hpp"

namespace tamis::detail::cpu {

Runs find_runs(const VolumeDistanceMap& job, Call& call);

/// The `VoxelFlag`s of one row of src. Those of new kinds are set only if the job `has_kinds`.
void flag_row(const VolumeDistanceMap& job, std::int64_t item, std::int64_t y, std::int64_t z, std::uint8_t* flags);

}  // namespace tamis::detail::cpu
