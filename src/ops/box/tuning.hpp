// The points where one GPU method for boxes takes over from another. The tiles are those of cuda/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

// The shape of a block of running sums is compiled into its kernel, so one serves every card.
inline constexpr int running_threads = 256;
inline constexpr int running_blocks = 2;  ///< On one multiprocessor at a time.

struct BoxTuning {
  StripLimits strips;
  UpTo<Load> most_for_small_image[2];  ///< By the window's longer side.
  /// Each band of running sums starts by summing a whole window, and a narrow image leaves most of a block idle.
  int most_running_height;
  int least_running_width;
  Load least_for_running;
  BySampleSize<int> least_running_side;  ///< From here on they also beat one launch of tiles.
  int most_long_cells;                   ///< Beyond these, `halves` is sooner.
};

inline constexpr Measured<BoxTuning> box_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.strips = {5'000, 64'000, 28'000},
      .most_for_small_image = {{16, 7'000}, {any_size, 2'500}},
      .most_running_height = 2'048,
      .least_running_width = 960,
      .least_for_running = 10'000,
      .least_running_side = {40, 49, 49},
      .most_long_cells = 36}},
};

}  // namespace tamis::detail::gpu
