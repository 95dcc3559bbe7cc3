// The points where one GPU method for boxes takes over from another. The tiles are those of cuda/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

// The shape of a block of running sums is compiled into its kernel, so one serves every card.
inline constexpr int running_threads = 384;
inline constexpr int running_blocks = 2;  ///< On one multiprocessor at a time.
/// The columns for each thread. It is odd, so that the scan's reads use all banks.
inline constexpr int running_columns = 5;

struct BoxTuning {
  StripLimits strips;
  UpTo<Load> most_for_small_image[2];  ///< By the window's longer side.
  /// Each band of running sums starts by summing a whole window, and a narrow image leaves most of a block idle.
  int most_running_height;
  int least_running_width;
  Load least_for_running;
};

inline constexpr Measured<BoxTuning> box_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.strips = {5'000, 64'000, 28'000},
      .most_for_small_image = {{16, 7'000}, {any_size, 2'500}},
      .most_running_height = 2'048,
      .least_running_width = 960,
      .least_for_running = 10'000}},
};

}  // namespace tamis::detail::gpu
