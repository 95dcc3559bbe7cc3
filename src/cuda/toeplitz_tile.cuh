// The tile of toeplitz.cu and present_toeplitz.cu. Their matrices lie first in its shared memory.
#pragma once

#include "cuda/quantiser.cuh"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu::toeplitz {

inline constexpr int side = 16;  ///< Of the outputs of one product, and of a span of its inputs.

constexpr int spans_for(Size window) {
  return 1 + static_cast<int>(ceil_div(std::max<std::int64_t>({window.width - 1, window.height - 1, 1}), side));
}

/// A row of `in` has `slack` bytes beyond its last span.
template <class Matrices>
std::optional<Tiling> plan(const Stencil& stencil, Lanes lanes, const Call& call, TileSize size, int spans,
                           int most_threads = max_tile_threads, int slack = 0) {
  return plan_tiles(stencil, lanes, call.card(), {size, side, side, most_threads}, [&](Tiling& t) {
    t.take_bytes(sizeof(Matrices));
    t.in = t.take((t.width + side * (spans - 1)) * size_of(lanes.in) + slack, t.height + side * (spans - 1));
    t.spare_at(t.in.offset);
    t.out = t.take_out();
  });
}

/// Where lane 4g + t of a warp is on its way down 16 columns: 4t samples into row g.
struct Foothold {
  __device__ void descend() { in += side * in_pitch, out += side * out_pitch; }

  /// Four outputs there, and four more 8 rows below.
  [[nodiscard]] __device__ auto outputs() const {
    return runs_at<4>([this](int run) { return out + 8 * run * out_pitch; }, [this](int) { return x; });
  }

  const std::byte* in;
  std::byte* out;
  int in_pitch;
  int out_pitch;
  int x;
};

/// Calls `walk(foothold)` at the top of each 16 columns that the warp takes.
template <int Bytes, class Walk>
__device__ void for_each_descent(const Tiling& tiling, const Tile& tile, Walk walk) {
  for_each_task(32 * ceil_div(tile.width(), side), 1, [&](int task, int) {
    const int x = task / 32 * side + task % 4 * 4;
    const int row = task % 32 / 4;
    walk(Foothold{my_plane(tiling.in) + row * tiling.in.pitch + x * Bytes,
                  my_plane(tiling.out) + row * tiling.out.pitch, tiling.in.pitch, tiling.out.pitch, x});
  });
}

}  // namespace tamis::detail::gpu::toeplitz
