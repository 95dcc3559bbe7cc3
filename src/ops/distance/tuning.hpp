// The shape of the GPU's search for sites. These are compiled into its kernels, so one set serves every card. Measured
// on an H100 80GB HBM3.
#pragma once

namespace tamis::detail::gpu::distance_tuning {

inline constexpr int fan_out = 8;      ///< How many times closer the anchors are at each level.
inline constexpr int block_warps = 4;  ///< For the lower levels and the pixels.
inline constexpr int top_warps = 8;    ///< The most that share one anchor of the top level.
/// Sites are dense in a tile if this many of its columns have two or more.
inline constexpr int least_dense_columns = 16;
/// Up to so many columns, it is quickest for each pixel to try them all.
inline constexpr int most_narrow_columns = 16;

}  // namespace tamis::detail::gpu::distance_tuning
