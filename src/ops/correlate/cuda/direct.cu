// A kernel of any size that fits shared memory, tap by tap. Limited by the multiply-adds. A kernel with a depth reads a
// ring of slices.
#include "ops/correlate/cuda/direct.cuh"

#include "cuda/ring.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<Sum>) void correlate_rows(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ TileWeights weights) {
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;
  add_rows<T, Sum>(tile, tiling, weights);
  tile.store<ResultLane<Sum>, Finish::sixteen>();
}

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<Sum>) void correlate_ring(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ Ring ring,
                                                                    const __grid_constant__ TileWeights weights,
                                                                    int* unfit) {
  weights.load_alone<Sum>();
  __syncthreads();
  if (unfit != nullptr && threadIdx.x == 0) *unfit = weights.fit_the_lanes() ? 0 : 1;
  if (!weights.fit_the_lanes()) return;
  const auto load = [](const Tile& tile, const Planes& slot) { tile.into(slot).load_lanes<T>(); };
  march<ResultLane<Sum>>(tiling, ring, load, [&](const Tile& tile, Slots slots) {
    add_rows<T, Sum>(tile, tiling, weights, [&](int corner, auto add) {
#pragma unroll 1
      for (int j = 0; j < tiling.window_height; ++j, corner += tiling.in.pitch) {
#pragma unroll 1
        for (int k = 0; k < ring.depth.window; ++k) add(my_plane(slots[k]) + corner);
      }
    });
  });
}

}  // namespace

bool correlate_directly(const Correlation& job, Call& call, Gate gate) {
  // Such a gate opens for whole weights on the GPU that are large, and an int seldom holds their sums.
  const bool expects_large = gate.rarely_open && job.exact() && tiles_can_store(job.stencil, wide_lanes.out);
  const std::optional<Lanes> lanes = expects_large ? wide_lanes : lanes_for(job);
  if (job.separable() || !lanes) return false;
  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  const auto [width, height] = job.stencil.window;
  const bool plain = height <= tuning.direct_tile[0].limit && job.stencil.src.channels == 1 && !lanes->are_wide();
  const TileSize size = gate.rarely_open                                ? tuning.gated_tile
                        : height == 1 && width > tuning.most_fused_side ? tuning.long_row_tile
                        : plain                                         ? tuning.plain_direct_tile
                                                                        : look_up(tuning.direct_tile, height);
  std::optional<Tiling> tiling =
      plan_tiles(job.stencil, *lanes, call.card(), {size, 16, 8, roomy_threads}, [&](Tiling& t) {
        t.take_in_and_out(3);
        t.take_bytes(TileWeights::bytes(job, t.lanes));
      });
  if (!tiling) return false;
  tiling->gate = gate;
  const TileWeights weights(call, job, *tiling);
  dispatch_sums(job, *lanes,
                [&]<class T, class Sum>() { launch_tiles(call, correlate_rows<T, Sum>, *tiling, weights); });
  return true;
}

bool correlate_in_ring(const Correlation& job, Call& call) {
  const std::optional<Lanes> lanes = lanes_for(job);
  if (!lanes) return false;
  const TileSize size = for_card(correlate_tunings, call.card()).ring_tile;
  const TileShape shape = for_slices({size, 16, 8, roomy_threads}, job.stencil, call.card());
  const auto plan = plan_ring(job.stencil, *lanes, call.card(), shape, [&](Tiling& t, Ring& ring) {
    t.in = t.take((t.width + t.window_width + 2) * size_of(t.lanes.in), t.height + t.window_height - 1);
    ring.take_slots(t, t.in);
    t.out = t.take_out();
    t.take_bytes(TileWeights::bytes(job, t.lanes));
  });
  if (!plan) return false;
  const TileWeights weights(call, job, plan->tiling);
  // Weights on the GPU may turn out not to fit the lanes, and the general method then steps in.
  int* unfit = job.has_gpu_weights() ? call.scratch<int>(1) : nullptr;
  dispatch_sums(job, *lanes, [&]<class T, class Sum>() {
    launch_tiles(call, correlate_ring<T, Sum>, plan->tiling, plan->ring, weights, unfit);
  });
  return !job.has_gpu_weights() || correlate_generally(job, call, {unfit, true, true});
}

}  // namespace tamis::detail::gpu
