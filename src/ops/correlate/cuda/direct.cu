// A kernel of any size that fits shared memory, tap by tap. A thread computes 16 neighbours in a row, one kernel row
// at a time; a warp's threads are on different rows. Limited by the multiply-adds. A kernel with a depth reads a ring
// of slices.
#include "cuda/ring.cuh"
#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// Fills the planes `out`. `for_each_row(corner, add)` calls `add(samples)` for each row of the kernel, given where a
/// window begins in a plane.
template <class T, class Sum, class ForEachRow>
__device__ void add_rows(const Tile& tile, const Tiling& tiling, const TileWeights& weights, ForEachRow for_each_row) {
  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum sums[fir_outputs] = {};
    for_each_stretch(tiling.window_width, [&](int first, auto taps) {
      const Sum* row = weights.rows<Sum>() + first;
      for_each_row(y * tiling.in.pitch + (run * fir_outputs + first) * sizeof(T), [&](const std::byte* in) {
        add_taps<decltype(taps)::value>(sums, row, along_row<Sum, T>(in));
        row += round_up(tiling.window_width, 4);
      });
    });
    weights.store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
}

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<Sum>) void correlate_rows(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ TileWeights weights) {
  if (tiling.gate.closed()) return;
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;
  add_rows<T, Sum>(tile, tiling, weights, [&](int corner, auto add) {
    const std::byte* in = my_plane(tiling.in) + corner;
#pragma unroll 1
    for (int j = 0; j < tiling.window_height; ++j, in += tiling.in.pitch) add(in);
  });
  tile.store<ResultLane<Sum>>();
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
  const std::optional<Lanes> lanes = lanes_for(job);
  if (job.separable() || !lanes) return false;
  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  const auto [width, height] = job.stencil.window;
  const TileSize size = gate.rarely_open                                ? tuning.gated_direct_tile
                        : height == 1 && width > tuning.most_fused_side ? tuning.long_row_tile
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
  const auto plan =
      plan_ring(job.stencil, *lanes, call.card(), {size, 16, 8, roomy_threads}, [&](Tiling& t, Ring& ring) {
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
