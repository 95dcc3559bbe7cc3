// The heights of vector_strip.hpp's strips, and the images from which they win. See core/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

struct VectorTuning {
  /// The rows that a thread reads, by the window's side. Memory is quickest when they are few, but the rows above and
  /// below the outputs are work done twice.
  UpTo<BySampleSize<int>> lines[2];
  UpTo<int> light_lines[2];
  int least_threads;            ///< A small image's strips are lower, so that each multiprocessor has this many.
  UpTo<Load> least_outputs[2];  ///< By the window's side.
  int least_row_bytes;
};

inline constexpr Measured<VectorTuning> vector_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.lines = {{3, {16, 12, 8}}, {any_size, {32, 24, 16}}},
      .light_lines = {{3, 8}, {any_size, 16}},
      .least_threads = 128,
      .least_outputs = {{3, 30'000}, {any_size, 55'000}},
      .least_row_bytes = 256}},
};

}  // namespace tamis::detail::gpu
