// The median of 3x3x3 or 5x5x5 by a network that a thread's 4x2 outputs share, on a ring of slices. That is 108 or 684
// minima and maxima for each word of outputs, whose rate is the limit.
#include "cuda/ring.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/network.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int max_threads = 256;

template <class Lane, int Side>
__global__ __launch_bounds__(max_threads, Side == 3 && sizeof(Lane) < 8 ? 2 : 1) void median_of_cube(
    const __grid_constant__ Tiling tiling, const __grid_constant__ Ring ring, WordOps<Lane> word_ops) {
  int steps_with_nan = 0;
  march<typename WordOps<Lane>::Out>(
      tiling, ring,
      [&](const Tile& tile, const Planes& slot) {
        steps_with_nan = stage_words(tile, tiling, word_ops, slot) ? Side : max(steps_with_nan - 1, 0);
      },
      [&](const Tile& tile, Slots slots) {
        select_medians<CubeNetwork<Side>, Side, Side>(tile, tiling, word_ops, sizeof(Lane) == 8 && steps_with_nan > 0,
                                                      [&](int k) { return slots[k]; });
      });
}

}  // namespace

bool median_of_cubes(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Lanes lanes = lanes_for_networks(stencil.src.type);
  const TileSize size = look_up(for_card(rank_tunings, call.card()).cube_tile, stencil.window.width)[size_of(lanes.in)];
  TileShape shape = for_slices({size, 16, 4, max_threads}, stencil, call.card());
  if (stencil.window.width == 5 && shape.threads == max_threads) shape.resident_blocks = 1;  // It takes every register.
  const auto plan = plan_ring(stencil, lanes, call.card(), shape, [&](Tiling& t, Ring& ring) {
    ring.take_slots(t, take_words(t, 4 * network_part_words));
    t.out = t.take_out();
  });
  if (!plan) return false;
  dispatch_words(lanes, [&]<class Lane>() {
    launch_tiles(call, stencil.window.width == 3 ? median_of_cube<Lane, 3> : median_of_cube<Lane, 5>, plan->tiling,
                 plan->ring, {stencil.src.type, stencil.rounding});
  });
  return true;
}

}  // namespace tamis::detail::gpu
