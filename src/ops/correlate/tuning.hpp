// Tile sizes for correlation, and the points where one GPU method takes over from another. See core/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"
#include "tamis/view.hpp"

namespace tamis::detail::gpu {

struct CorrelateTuning {
  StripLimits full_strips;
  StripLimits separable_strips;
  UpTo<Load> most_for_small_image[3];  ///< By the number of weights.

  BySampleSize<TileSize> unrolled_tile;
  UpTo<TileSize> direct_tile[3];  ///< This and the next four go by the window's height.
  UpTo<BySampleSize<TileSize>> separable_tile[4];
  UpTo<BySampleSize<TileSize>> tensor_tile[2];
  UpTo<TileSize> present_separable_tile[3];
  UpTo<TileSize> present_tensor_tile[2];
  /// Behind a gate that is nearly always closed, what counts is how few blocks start.
  TileSize gated_tile;
  TileSize wide_present_tile[2];  ///< For a full kernel, and a separable one.
  TileSize plain_direct_tile;     ///< In place of the first direct one, for one channel of up to 32 bits.
  TileSize split_tile;
  TileSize ring_tile;
  TileSize piece_tile;
  Size piece[2];                        ///< Of a kernel, for floats and for doubles.
  UpTo<int> least_bytes_for_pieces[2];  ///< By the kernel's rows.
  int least_side_for_all_axes;  ///< Of a volume's slices. Smaller ones leave too much of that method's tile idle.

  /// A separable filter in one launch loads its halo anew for each tile. Beyond this side, two passes cost less.
  int most_fused_side;
  int most_wide_present_side[2];  ///< Beyond it, a chain is sooner than those tiles.
  /// The first pass takes a long column in pieces of up to this many bytes, whose halo leaves room for a whole tile.
  int most_column_bytes;
  TileSize long_row_tile;

  /// The tensor method launches twice, which a small job does not repay, and a warp of it is 128 outputs wide.
  std::int64_t least_tensor_products;
  int least_tensor_taps;
  int least_tensor_width;
  /// It gains nothing from a separable kernel, so above this side it loses to the methods that do.
  int most_tensor_separable_side;
  int most_tensor_float_taps;  ///< For more, `pieces` is sooner.
  /// Float weights on the GPU get room for three digits up to this many taps. More taps are smaller, and need two.
  int most_three_digit_taps;

  /// Split floats win from this many taps, or on a large image of one channel from a few.
  int least_split_taps;
  int few_split_taps;
  Load least_for_few_split_taps;

  /// To round a blur's factors on the GPU takes two more launches, which this many multiply-adds repay.
  std::int64_t least_products_to_round;

  /// To ask whether weights on the GPU are separable takes two more launches. This is the least that a yes must save.
  int least_taps_saved;
  std::int64_t least_products_saved;

  int most_long_taps;  ///< Beyond these, `halves` is sooner.

  /// The sides that the blocks of an FFT may have, which are multiples of 64, and what a sample costs at each.
  struct {
    std::int64_t side;
    double cost;
  } fft_sides[7];
  std::int64_t fft_band_bytes;  ///< This much of the blocks stays in the L2 cache between the kernels.
  /// An FFT's costs, in the multiply-adds of the direct method: for each sample of a block, and for its launches.
  int fft_products_per_sample;
  std::int64_t fft_products_to_launch;
  int tensor_speed_up;  ///< This and the next are over the direct method.
  double split_speed_up;
};

inline constexpr Measured<CorrelateTuning> correlate_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.full_strips = {5'000, 64'000, 28'000},
      .separable_strips = {5'000, 64'000, 48'000},
      .most_for_small_image = {{32, 6'000}, {64, 4'000}, {any_size, 2'000}},
      .unrolled_tile = {{256, 32, 128}, {256, 32, 128}, {128, 32, 128}},
      .direct_tile = {{9, {64, 32, 128}}, {24, {64, 64, 128}}, {any_size, {128, 64, 256}}},
      .separable_tile = {{9, {{256, 32, 128}, {128, 32, 128}, {128, 32, 256}, {64, 32, 128}}},
                         {16, {{128, 64, 256}, {160, 64, 256}, {128, 48, 192}, {64, 32, 128}}},
                         {48, {{128, 64, 256}, {256, 48, 384}, {128, 64, 256}, {64, 48, 192}}},
                         {any_size, {{64, 128, 256}, {64, 128, 256}, {64, 128, 256}}}},
      .tensor_tile = {{16, {{128, 64, 128}, {128, 64, 128}}}, {any_size, {{256, 64, 256}, {128, 64, 256}}}},
      .present_separable_tile = {{17, {128, 32, 288}}, {33, {128, 32, 320}}, {any_size, {128, 48, 384}}},
      .present_tensor_tile = {{16, {128, 64, 128}}, {any_size, {128, 64, 256}}},
      .gated_tile = {256, 128, 384},
      .wide_present_tile = {{64, 32, 128}, {112, 16, 128}},
      .plain_direct_tile = {128, 32, 128},
      .split_tile = {128, 64, 256},
      .ring_tile = {64, 32, 128},
      .piece_tile = {64, 64, 256},
      .piece = {{64, 32}, {32, 16}},
      .least_bytes_for_pieces = {{7, 300 << 10}, {any_size, 40 << 10}},
      .least_side_for_all_axes = 24,
      .most_fused_side = 81,
      .most_wide_present_side = {17, 33},
      .most_column_bytes = 2048,
      .long_row_tile = {512, 8, 256},
      .least_tensor_products = 30'000'000,
      .least_tensor_taps = 12,
      .least_tensor_width = 32,
      .most_tensor_separable_side = 17,
      .most_tensor_float_taps = 128 * 128,
      .most_three_digit_taps = 256,
      .least_split_taps = 400,
      .few_split_taps = 225,
      .least_for_few_split_taps = 100'000,
      .least_products_to_round = 160'000'000,
      .least_taps_saved = 90,
      .least_products_saved = 2'000'000'000,
      .most_long_taps = 36,
      .fft_sides = {{64, 1}, {128, 1}, {256, 1}, {512, 1.03}, {1024, 1.05}, {2048, 1.2}, {4096, 1.4}},
      .fft_band_bytes = 16 << 20,
      .fft_products_per_sample = 420,
      .fft_products_to_launch = 1'000'000'000,
      .tensor_speed_up = 6,
      .split_speed_up = 2.5}},
};

}  // namespace tamis::detail::gpu
