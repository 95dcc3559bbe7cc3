// The connected areas of a small image, whose time is its launches. So here the union-find's nodes are pixels, which
// need no packing or numbering, and three kernels do. The first finds the members of its tile in whatever way, and ends
// with `solve_tile`. `finish` then joins the tiles' seams, and writes dst.
#pragma once

#include "core/steps/forest.hpp"
#include "cuda/lanes.cuh"
#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Each image has a forest of its own. A pixel's node is its index plus 1, and node 0 marks the areas joined to it.
struct PixelForest {
  static constexpr int tile_height = 32;
  static constexpr int warps = 8;  ///< For each tile.
  static constexpr int warp_rows = tile_height / warps;
  static constexpr std::uint32_t no_member = ~0U;

  /// Whether it takes so many images of that size, and is the quickest way.
  static Fit fit(Size size, std::int64_t batch, const Call& call);

  /// For images like `dst`, in tiles that are at most a warp wide.
  PixelForest(const View& dst, int tile_width, bool diagonal, Call& call);

  /// A block for each tile.
  [[nodiscard]] Grid tiles(const View& dst) const;

  /// Writes `colour` on the marked areas and 0 elsewhere; with no colour, as `FirstPixels` does. If there are `values`,
  /// only pixels that are equal there join.
  void finish(const Call& call, const View& dst, std::optional<std::uint64_t> colour,
              const ConstView& values = {}) const;

  [[nodiscard]] __device__ Forest forest() const { return {parents + blockIdx.z * (width * height + 1)}; }
  [[nodiscard]] __device__ std::uint32_t node(int x, int y) const { return y * width + x + 1; }
  /// The first pixel of this block's tile.
  [[nodiscard]] __device__ int left() const { return static_cast<int>(blockIdx.x) * tile_width; }
  static __device__ int top() { return static_cast<int>(blockIdx.y) * tile_height; }

  std::uint32_t* parents;
  int width;
  int height;
  int tile_width;
  bool diagonal;
};

/// One row of a tile, with a bit for each pixel.
struct TileRow {
  std::uint32_t members;
  std::uint32_t marks;
};

/// The pixels of a row that equal each of these neighbours.
struct Alike {
  std::uint32_t left = ~0U;
  std::uint32_t above_left = ~0U;
  std::uint32_t above = ~0U;
  std::uint32_t above_right = ~0U;
};

/// One step of Komura's union, which looks for no roots. It is done when `a` and `b` are equal.
inline __device__ void step_to_unite(std::uint32_t* parents, std::uint32_t& a, std::uint32_t& b) {
  const std::uint32_t later = max(a, b);
  b = min(a, b);
  a = atomicMin(parents + later, b);
  if (a == later) a = b;
}

/// Gives each pixel of the tile its root there for a parent. In every warp, lane i passes row i.
///
/// The warps take a row's runs in turn. A run's parent starts as the first run above that it touches. Jumps along those
/// pointers solve most areas, and leave flat trees for the few other contacts to unite.
inline __device__ void solve_tile(const PixelForest& pixels, TileRow row, Alike alike = {}) {
  constexpr int side = PixelForest::tile_height;
  constexpr int pitch = side + 1;  // A column's pixels are in different banks.
  __shared__ std::uint32_t parents[side * pitch];
  const int lane = static_cast<int>(threadIdx.x);
  const auto run_at = [](int x, int y, std::uint32_t starts) -> std::uint32_t {
    return y * pitch + side - __clz(static_cast<int>(starts & ~(~1U << x)));
  };
  const auto lowest = [](std::uint32_t bits) { return __ffs(static_cast<int>(bits)) - 1; };

  const std::uint32_t upper = __shfl_up_sync(whole_warp, row.members, 1) & (lane > 0 ? ~0U : 0);
  const std::uint32_t left = row.members & row.members << 1 & alike.left;
  const std::uint32_t above_left = row.members & upper << 1 & alike.above_left;
  const std::uint32_t above = row.members & upper & alike.above;
  const std::uint32_t above_right = row.members & upper >> 1 & alike.above_right;
  const std::uint32_t starts = row.members & ~left;
  const std::uint32_t upper_starts = __shfl_up_sync(whole_warp, starts, 1);
  const std::uint32_t corners = pixels.diagonal ? ~above : 0;

  std::uint32_t mine = starts;
#pragma unroll 1
  for (unsigned warp = 0; warp < threadIdx.y; ++warp) mine &= mine - 1;
  // `touched` has a pixel of each run above that this one joins. Lanes that have no run get node 0, and every loop is
  // the whole warp's: lanes that parted in a loop of atomics would not meet again.
  const auto for_each_run = [&](auto visit) {
    for (std::uint32_t rest = mine; __any_sync(whole_warp, rest != 0);) {
      const std::uint32_t start = rest & -rest;
      const std::uint32_t run = (left | start) & ~((left | start) + start);
      const std::uint32_t touched = (start & above_left & corners) >> 1 | (run & above & ~(left & above_left)) |
                                    (run & ~(run >> 1) & above_right & corners) << 1;
      visit(start != 0 ? lane * pitch + lowest(start) + 1 : 0, run, touched);
#pragma unroll
      for (int warp = 0; warp < PixelForest::warps; ++warp) rest &= rest - 1;
    }
  };

  if (lane == 0 && threadIdx.y == 0) parents[0] = 0;
  for_each_run([&](std::uint32_t node, std::uint32_t run, std::uint32_t touched) {
    if (run != 0) parents[node] = touched != 0 ? run_at(lowest(touched), lane - 1, upper_starts) : node;
  });
  __syncthreads();
  for_each_run([&](std::uint32_t node, std::uint32_t run, std::uint32_t touched) {
    std::uint32_t root = atomic::load(parents[node]);
    for (bool jumped = true; __any_sync(whole_warp, jumped);) {
      const std::uint32_t next = atomic::load(parents[root]);
      jumped = next != root;
      if (jumped) atomic::lower(parents[node], root = next);
    }
    // It unites first with node 0 for a mark, and then for each further contact.
    std::uint32_t a = root;
    std::uint32_t b = (run & row.marks) != 0 ? 0 : root;
    for (touched &= touched - 1; __any_sync(whole_warp, a != b || touched != 0);) {
      if (a == b && touched != 0) {
        b = atomic::load(parents[run_at(lowest(touched), lane - 1, upper_starts)]);
        touched &= touched - 1;
      }
      if (a != b) step_to_unite(parents, a, b);
    }
  });
  __syncthreads();

  // Now a warp takes a few rows, and a lane one pixel of each.
  constexpr int rows = PixelForest::warp_rows;
  const int first = static_cast<int>(threadIdx.y) * rows;
  std::uint32_t roots[rows];
  bool is_member[rows];
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const std::uint32_t run = run_at(lane, first + k, __shfl_sync(whole_warp, starts, first + k));
    is_member[k] = (__shfl_sync(whole_warp, row.members, first + k) >> lane & 1) != 0;
    roots[k] = parents[is_member[k] ? run : 0];
  }
  for (bool moved = true; moved;) {
    moved = false;
#pragma unroll
    for (std::uint32_t& root : roots) {
      moved |= parents[root] != root;
      root = parents[root];
    }
  }

  std::uint32_t* all = pixels.forest().parent;
  const int x = pixels.left() + lane;
  const int y = PixelForest::top() + first;
  if (x == 0 && y == 0) all[0] = 0;
  if (lane >= pixels.tile_width || x >= pixels.width) return;
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const std::uint32_t node = pixels.node(pixels.left() + roots[k] % pitch - 1, PixelForest::top() + roots[k] / pitch);
    if (y + k < pixels.height)
      all[pixels.node(x, y + k)] = !is_member[k] ? PixelForest::no_member : roots[k] == 0 ? 0 : node;
  }
}

}  // namespace tamis::detail::gpu
