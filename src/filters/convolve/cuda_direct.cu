// A kernel of any size that fits shared memory, tap by tap. A thread computes 16 neighbours in a row, one kernel row
// at a time; a warp's threads are on different rows. Limited by the multiply-adds.
#include "filters/convolve/cuda.hpp"
#include "filters/convolve/cuda_fir.cuh"
#include "filters/convolve/cuda_weights.cuh"
#include "filters/convolve/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T, class Sum>
__global__ __launch_bounds__(convolve_tuning::roomy_threads,
                             2) void correlate_rows(const __grid_constant__ Tiling tiling,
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
    weights.finisher().store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
  tile.store();
}

std::optional<Tiling> plan(const Correlation& job, const Call& call, bool gated = false) {
  if (job.separable() || !tiled_kernels_take(job)) return {};
  const TileShape shape = gated ? convolve_tuning::gated_direct_tile : convolve_tuning::direct_tile(job.stencil.window);
  return plan_tiles(job.stencil, call.card(), shape, [&](Tiling& tiling) {
    tiling.take_in_and_out(size_of(job.stencil.src.type), 3);
    tiling.take_bytes(TileWeights::bytes(job));
  });
}

}  // namespace

void correlate_direct(const Correlation& job, Call& call, Gate gate) {
  std::optional<Tiling> tiling = plan(job, call, gate.rarely_open);
  if (!tiling) return correlate_general(job, call, gate);
  tiling->gate = gate;
  const TileWeights weights(call, job, *tiling);
  dispatch_sums(job, [&]<class T, class Sum>() { launch_tiles(call, correlate_rows<T, Sum>, *tiling, weights); });
}

const Method<Correlation> convolve_direct{
    "direct", [](const Correlation& job, const Call& call) { return fit_if(plan(job, call).has_value()); },
    [](const Correlation& job, Call& call) { correlate_direct(job, call, {}); }};

}  // namespace tamis::detail::gpu
