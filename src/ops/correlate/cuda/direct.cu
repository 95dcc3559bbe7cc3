// A kernel of any size that fits shared memory, tap by tap. A thread computes 16 neighbours in a row, one kernel row
// at a time; a warp's threads are on different rows. Limited by the multiply-adds.
#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<Sum>) void correlate_rows(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ TileWeights weights) {
  if (tiling.gate.closed()) return;
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;

  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum sums[fir_outputs] = {};
    for_each_stretch(tiling.window_width, [&](int first, auto taps) {
      const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + (run * fir_outputs + first) * sizeof(T);
      const Sum* row = weights.rows<Sum>() + first;
#pragma unroll 1
      for (int j = 0; j < tiling.window_height; ++j, in += tiling.in.pitch, row += round_up(tiling.window_width, 4)) {
        add_taps<taps()>(sums, row, along_row<Sum, T>(in));
      }
    });
    weights.store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
  tile.store<ResultLane<Sum>>();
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

}  // namespace tamis::detail::gpu
