// Where one way of measuring distances in volumes takes over from another.
#pragma once

#include <cstdint>

/// Estimates: no other values have been timed.
namespace tamis::detail::cpu::volume_distance_tuning {

/// With more candidates than this for each row, on average, a search is slower than bisection.
inline constexpr std::int64_t most_trials_for_a_row = 12;
inline constexpr int strips_between_searches = 8;

}  // namespace tamis::detail::cpu::volume_distance_tuning

/// Measured on an H100 80GB HBM3.
namespace tamis::detail::gpu::volume_distance_tuning {

/// The places of its lines that a warp takes. Each stretch may have to look at whole lines for its two ends.
inline constexpr int stretch_length = 256;
inline constexpr int block_warps = 4;
inline constexpr int least_slices_to_turn = 16;
/// An estimate. A deeper column is linked by several threads, which takes a second launch.
inline constexpr std::int64_t least_bands_in_a_stretch = 64;

}  // namespace tamis::detail::gpu::volume_distance_tuning
