// The tile for toeplitz.hpp, and the windows from which it wins. See core/tuning.hpp.
#pragma once

#include "core/tuning.hpp"

namespace tamis::detail::gpu {

struct ToeplitzTuning {
  BySampleSize<TileSize> tile;
  UpTo<TileSize> wide_tile[2];  ///< For blurs of more than `most_toeplitz_taps`, by their spans.
  BySampleSize<TileSize> present_tile;
  int least_kernel_sides;  ///< This and the next are a window's width plus its height.
  int least_box_sides;
  std::int64_t least_box_load;  ///< This and the next are outputs for each multiprocessor.
  std::int64_t least_wide_load;
};

inline constexpr Measured<ToeplitzTuning> toeplitz_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.tile = {{128, 128, 256}, {128, 96, 256}},
      .wide_tile = {{5, {128, 192, 256}}, {any_size, {64, 256, 128}}},
      .present_tile = {{128, 128, 256}, {128, 96, 256}},
      .least_kernel_sides = 8,
      .least_box_sides = 14,
      .least_box_load = 30'000,
      .least_wide_load = 4'000}},
};

}  // namespace tamis::detail::gpu
