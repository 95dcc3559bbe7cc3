// A tile's sums tap by tap. A thread computes 16 neighbours in a row, one kernel row at a time; a warp's threads are on
// different rows.
#pragma once

#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/tile_weights.cuh"

namespace tamis::detail::gpu {

/// Fills the planes `out`. `for_each_row(corner, add)` calls `add(samples)` for each row of the kernel, given where a
/// window begins in a plane.
template <class T, class Sum, class ForEachRow>
__device__ void add_rows(const Tile& tile, const Tiling& tiling, const TileWeights& weights, ForEachRow for_each_row) {
  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum sums[fir_outputs] = {};
    for_each_stretch<1>(tiling.window_width, [&](int first, auto taps) {
      const Sum* row = weights.rows<Sum>() + first;
      for_each_row(y * tiling.in.pitch + (run * fir_outputs + first) * sizeof(T), [&](const std::byte* in) {
        add_taps(sums, row, taps, along_row<Sum, T>(in));
        row += round_up(tiling.window_width, 4);
      });
    });
    weights.store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
}

/// The same for a kernel with no depth.
template <class T, class Sum>
__device__ void add_rows(const Tile& tile, const Tiling& tiling, const TileWeights& weights) {
  add_rows<T, Sum>(tile, tiling, weights, [&](int corner, auto add) {
    const std::byte* in = my_plane(tiling.in) + corner;
#pragma unroll 1
    for (int j = 0; j < tiling.window_height; ++j, in += tiling.in.pitch) add(in);
  });
}

}  // namespace tamis::detail::gpu
