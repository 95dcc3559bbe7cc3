// Tile sizes for order statistics, and the points where one method takes over from another. See core/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail {
namespace gpu {

struct RankTuning {
  UpTo<Load> most_for_strips[2];  ///< By the window's side.
  BySampleSize<TileSize> network_tile;
  /// The planner halves a tile that has three channels. From this side on, the halo would then outweigh it, so it
  /// starts twice as tall.
  int least_side_for_tall_rgb_tile;
  /// By the window's side. For 5, a thread runs the network twice in a step, since the code between two steps drives it
  /// out of the instruction cache.
  UpTo<BySampleSize<TileSize>> cube_tile[2];
  TileSize bisection_tile;
  TileSize sort_tile;
  int sliced_tile_width;
  /// The most cells for which bit slices beat a sorted tile. For a rectangle whose result is the mean of two ranks,
  /// half as many count, since bit slices then run twice.
  BySampleSize<int> most_sliced_rectangle_cells;
  BySampleSize<int> most_sliced_mask_cells;
  /// From this side on, a network takes so long that it only wins on a large image, and for 32 bits on one channel.
  int least_long_network_side;
  BySampleSize<Load> least_for_long_networks;
  TileSize threshold_tile;
  int least_threshold_cells;  ///< From here on, thresholds beat bit slices and long networks.
};

inline constexpr Measured<RankTuning> rank_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.most_for_strips = {{3, 9'000}, {any_size, 3'500}},
      .network_tile = {{128, 64, 128}, {128, 64, 128}, {128, 32, 128}, {128, 16, 128}},
      .least_side_for_tall_rgb_tile = 7,
      .cube_tile = {{3, {{128, 32, 128}, {128, 32, 128}, {128, 16, 128}, {128, 16, 256}}},
                    {any_size, {{128, 64, 256}, {128, 64, 256}, {128, 32, 256}, {128, 16, 256}}}},
      .bisection_tile = {32, 32, 512},
      .sort_tile = {128, 32, 256},
      .sliced_tile_width = 128,
      .most_sliced_rectangle_cells = {144, 96, 32},
      .most_sliced_mask_cells = {640, 320, 160},
      .least_long_network_side = 13,
      .least_for_long_networks = {5'000, 5'000, 100'000},
      .threshold_tile = {128, 64, 128},
      .least_threshold_cells = 100}},
};

}  // namespace gpu

/// Measured on an AMD EPYC (Zen 3).
namespace cpu::rank_tuning {

/// Where bit slices catch up with networks. They run twice for the mean of two ranks.
inline constexpr BySampleSize<int> most_network_side{7, 7, 9};
inline constexpr int most_network_side_for_a_mean = 16;
inline constexpr int most_network_cells = 16;
inline constexpr int most_network_cells_for_a_mean = 36;

/// Where histograms, or a sorted tile, catch up with bit slices. Work is cells x bytes x ranks.
inline constexpr int most_sliced_work_for_byte_rectangles = 360;
inline constexpr int most_sliced_work = 850;
/// A sorted tile walks past the cells that a mask leaves out. `sparseness` is all its cells over those that are set.
/// Its effect, and that of AVX-512, are from a Zen 5.
constexpr double most_sliced_work_for_masks(double sparseness, bool has_avx512) {
  return (570 + 230 * sparseness) * (has_avx512 ? 2.2 : 1);
}

}  // namespace cpu::rank_tuning
}  // namespace tamis::detail
