// The points from which an awkward shape is worth changing. See shapes.hpp and core/tuning.hpp.
#pragma once

#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

/// The tallest strip of quads. Lower ones do more rows twice.
inline constexpr int most_quad_rows = 16;

struct ShapeTuning {
  Load least_for_line;
  Load least_for_quads;
  int most_row_bytes_for_quads;  ///< For one channel.
  /// Vectors and tiles take three channels together. On wider images, quads beat only the tiles, for a large 3x3.
  int most_width_for_triples;
  Load least_for_wide_triples;
  int most_whole_side;
  /// Larger images of bytes go to a mosaic, if that has a quick method for them, as sums have the tensor cores.
  UpTo<int> most_whole_side_for_bytes[2];  ///< By the channels.
  Load least_for_planar;
  /// With fewer, a block for each channel wastes less of what it reads than the copies would cost.
  BySampleSize<int> least_planar_channels;

  /// A mosaic saves the set-up of many tiles that are nearly empty. It pays for copies, launches, and outputs between
  /// the pieces. All are counted in steps, of which a multiply-add is one.
  int most_mosaic_side;
  Size usual_tile;
  int least_busy_row_bytes;  ///< A tile takes as long for narrower rows.
  int steps_for_a_tile;
  int steps_to_move_a_byte;
  int steps_to_launch;  ///< For each multiprocessor.
};

inline constexpr Measured<ShapeTuning> shape_tunings[] = {
    {"H100 80GB HBM3",
     90,
     {.least_for_line = 2'000,
      .least_for_quads = 5'000,
      .most_row_bytes_for_quads = 128,
      .most_width_for_triples = 64,
      .least_for_wide_triples = 30'000,
      .most_whole_side = 48,
      .most_whole_side_for_bytes = {{1, 32}, {any_size, 20}},
      .least_for_planar = 5'000,
      .least_planar_channels = {2, 2, 5},
      .most_mosaic_side = 64,
      .usual_tile = {128, 64},
      .least_busy_row_bytes = 64,
      .steps_for_a_tile = 100'000,
      .steps_to_move_a_byte = 25,
      .steps_to_launch = 1'500'000}},
};

}  // namespace tamis::detail::gpu
