// Tile sizes for minima and maxima, and the points where one GPU method takes over from another. The tiles for
// rectangles are those of cuda/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

struct ExtremaTuning {
  StripLimits strips;
  UpTo<Load> most_for_small_image[2];  ///< For a rectangle, by its longer side.
  /// For a mask, the small-image method costs a step for each cell and `small_image_overhead` more. It wins up to this
  /// many steps for each multiprocessor, since the others list the mask's runs first, and for one on the GPU queue two
  /// kernels.
  std::int64_t most_steps_for_host_mask;
  std::int64_t most_steps_for_gpu_mask;
  int small_image_overhead;
  /// Up to this many set cells of a host mask are read one by one, which saves the launch that lists the runs.
  int few_cells;
  UpTo<int> run_tile_height[2];  ///< By the mask's height. Four channels always take the first.
  BySampleSize<int> run_blocks;  ///< A mask goes in pieces that leave room for this many on a multiprocessor.
  struct NestedTile {
    int height;
    int threads;
  };
  UpTo<BySampleSize<NestedTile>> nested_tile[2];  ///< By the mask's height.
  /// Up to this side, a full mask on the GPU goes as nested rectangles too, which saves a launch.
  int most_nested_full_side;
  int least_nested_width;              ///< A narrower image leaves most of a warp idle.
  BySampleSize<int> least_tiers_side;  ///< The mask's width.
  BySampleSize<int> most_tier_reach;   ///< To either side, of a tier's small outline.
  int least_image_side_for_tiers;      ///< A smaller image would be mostly halo.
  int most_side_for_byte_mosaics;      ///< Of the window. Up to this, they can be sooner than whole images.
  UpTo<TileSize> grey_tile[2];         ///< By the mask's height.
  TileSize lone_grey_tile;             ///< For a block that has a multiprocessor to itself.
  int grey_piece_height;
  BySampleSize<TileSize> ring_tile;
};

inline constexpr Measured<ExtremaTuning> extrema_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.strips = {5'000, 64'000, 28'000},
      .most_for_small_image = {{16, 7'000}, {any_size, 2'500}},
      .most_steps_for_host_mask = 700'000,
      .most_steps_for_gpu_mask = 1'200'000,
      .small_image_overhead = 60,
      .few_cells = 13,
      .run_tile_height = {{32, 64}, {any_size, 128}},
      .run_blocks = {2, 2, 2, 1},
      .nested_tile = {{9, {{64, 128}, {32, 128}, {32, 128}}}, {any_size, {{64, 256}, {64, 256}, {32, 128}}}},
      .most_nested_full_side = 7,
      .least_nested_width = 64,
      .least_tiers_side = {130, 130, 98, 120},
      .most_tier_reach = {64, 64, 36, 48},
      .least_image_side_for_tiers = 128,
      .most_side_for_byte_mosaics = 5,
      .grey_tile = {{9, {64, 32, 128}}, {any_size, {64, 64, 256}}},
      .lone_grey_tile = {64, 96, 384},
      .grey_piece_height = 32,
      .ring_tile = {{128, 32, 128}, {64, 32, 128}, {32, 32, 128}, {32, 16, 64}}}},
};

}  // namespace tamis::detail::gpu
