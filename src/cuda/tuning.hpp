// The figures that several GPU operations share, and the forms of those that each has for itself. See core/tuning.hpp.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

/// A number of outputs for each of the card's multiprocessors. Limits on an image's size are in these, so that they
/// carry over to a smaller or a larger card.
using Load = std::int64_t;

/// The largest images that strips finish sooner than tiles do.
struct StripLimits {
  Load narrow;
  Load wide_3x3;
  Load wide_5x5;
};

/// For slide.cuh, under boxes and rectangular extrema.
struct SlideTuning {
  /// The longest side for which one launch, which loads each tile's whole halo, beats two that go through memory.
  /// This and the next go by the sample size after the first pass.
  BySampleSize<int> most_fused_side;
  int most_fused_side_for_channels;  ///< Several share a block's memory.
  /// By the window's longer side. A tile's height makes a warp's worth of words.
  UpTo<BySampleSize<TileSize>> fused_tile[4];
  /// The ends of a tile's rows are written byte by byte if they are not aligned. Up to this side and pixel size that
  /// matters, and then the tile is twice as wide.
  int most_side_to_widen;
  int most_pixel_bytes_to_widen;
  /// For one pass, by its window's length.
  UpTo<BySampleSize<TileSize>> pass_tile[2];
};

/// For the general kernels: whether a rectangle has enough cells to repay a second launch.
constexpr bool is_worth_two_passes(Size window) { return window.area() > 3 * (window.width + window.height); }

/// Whether there are wide strips for three channels. They only pay for bytes, and at 5x5 only for a separable filter.
/// This decides which kernels are compiled, so it holds for every card.
constexpr bool has_wide_rgb(Type type, std::int64_t side, bool separable) {
  return type == Type::u8 && (separable || side == 3);
}

struct SharedTuning {
  /// How far ahead of its tile a block prefetches. Lines asked for much sooner are evicted before they are read.
  std::int64_t read_ahead_bytes;
  Load least_for_wide_strips;
  /// Images this small leave most of a tile idle, so wide strips take a batch of any size.
  int most_pixels_to_waste_a_tile;
  SlideTuning slide;
  int ring_blocks;  ///< A volume is cut along z until each multiprocessor has this many blocks.
};

inline constexpr Measured<SharedTuning> shared_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.read_ahead_bytes = 1 << 20,
      .least_for_wide_strips = 2'000,
      .most_pixels_to_waste_a_tile = 32 * 32,
      .slide = {.most_fused_side = {104, 64, 48, 32},
                .most_fused_side_for_channels = 64,
                .fused_tile = {{8, {{128, 128, 256}, {128, 64, 128}, {128, 32, 128}, {64, 32, 128}}},
                               {16, {{128, 128, 256}, {128, 64, 256}, {128, 32, 256}, {64, 32, 128}}},
                               {64, {{128, 128, 256}, {128, 64, 256}, {128, 64, 256}, {64, 64, 256}}},
                               {any_size, {{144, 128, 512}, {128, 64, 512}, {128, 64, 512}, {64, 64, 512}}}},
                .most_side_to_widen = 8,
                .most_pixel_bytes_to_widen = 2,
                .pass_tile = {{200, {{64, 128, 256}, {64, 128, 256}, {32, 128, 256}, {16, 256, 256}}},
                              {any_size, {{64, 512, 256}, {32, 256, 512}, {32, 512, 512}, {8, 512, 256}}}}},
      .ring_blocks = 12}},
};

}  // namespace tamis::detail::gpu
