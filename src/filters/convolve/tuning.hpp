// Tile shapes and the points where one GPU method takes over from another. Measured on an H100 80GB HBM3.
#pragma once

#include "cuda/tiling.hpp"

namespace tamis::detail::gpu::convolve_tuning {

/// The most threads in a block of a kernel that needs 80 registers for each.
inline constexpr int roomy_threads = 384;

constexpr TileShape small_tile(int sample_bytes) {
  return {sample_bytes == 4 ? 128 : 256, 32, 128, 16, 8, roomy_threads};
}
constexpr TileShape direct_tile(Size window) { return {64, window.height > 9 ? 64 : 32, 128, 16, 8, roomy_threads}; }
/// Behind a gate that is nearly always closed, what counts is how few blocks start.
inline constexpr TileShape gated_direct_tile{256, 128, roomy_threads, 16, 8, roomy_threads};
constexpr TileShape separable_tile(int sample_bytes, Size window) {
  if (window.height > 48) return {64, 128, 256, 16, 16, roomy_threads};
  if (window.height > (sample_bytes == 4 ? 16 : 9)) return {128, 64, 256, 16, 16, roomy_threads};
  return {sample_bytes == 1 ? 256 : 128, 32, sample_bytes == 4 ? 256 : 128, 16, 16, roomy_threads};
}
constexpr TileShape tensor_tile(int sample_bytes, Size window) {
  const bool tall = window.height > 16;
  return {tall && sample_bytes == 1 ? 256 : 128, 64, tall ? 256 : 128, 128, 8, roomy_threads};
}

/// The largest image for light tiles, in samples for each multiprocessor.

constexpr std::int64_t most_for_light(int weights) { return weights <= 32 ? 6'000 : weights <= 64 ? 4'000 : 2'000; }

/// A fused separable filter loads its halo anew for each tile; beyond this side two passes cost less.
inline constexpr int max_fused_side = 81;

/// The tensor method launches twice, which a small job does not repay.
inline constexpr std::int64_t least_tensor_products = 30'000'000;
inline constexpr int least_tensor_taps = 12;
/// The tensor method does not gain from a separable kernel, so above this side it loses to those that do.
inline constexpr int max_tensor_separable_side = 17;

/// To ask whether weights on the GPU are separable takes two more launches. This is the least that a yes must save.
inline constexpr int least_taps_saved = 90;
inline constexpr std::int64_t least_products_saved = 2'000'000'000;

}  // namespace tamis::detail::gpu::convolve_tuning
