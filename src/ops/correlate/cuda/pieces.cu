// A full kernel of any size and depth. A block loads its tile anew for each piece of the kernel, and keeps only the
// sums, so the tile need not shrink as the kernel grows. Limited by the multiply-adds.
#include "cuda/cells.hpp"
#include "cuda/float_tile.cuh"
#include "cuda/quantiser.cuh"
#include "cuda/slices.cuh"
#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/sum_lanes.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

struct PieceWeights {
  Cells cells;              ///< On the GPU.
  double scale;             ///< Floats take the divisor in here,
  WideQuantiser quantiser;  ///< and doubles at the end.
  Planes piece;             ///< In shared memory.
};

/// Calls `update(sums, x, y)` for each run of outputs, with its sums in registers.
template <class Sum, class Update>
__device__ void for_each_run(const Tiling& tiling, const Tile& tile, Update update) {
  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum* out = cell_of<Sum>(tiling.out, run * fir_outputs, y, static_cast<int>(threadIdx.y));
    Sum sums[fir_outputs];
    load_row<fir_outputs>(sums, out);
    update(sums, run * fir_outputs, y);
    store_unpacked(sums, run_at<fir_outputs>(reinterpret_cast<std::byte*>(out), 0));
  });
}

/// `weight_at(i, j)` gives the piece's weights, whose first lies at `corner` in the slice that the tile reads.
template <class Sum, class WeightAt>
__device__ void add_piece(const Tiling& tiling, const Tile& tile, const Planes& piece, int2 corner, int2 size,
                          WeightAt weight_at) {
  for_each_joint_task(size.x, size.y, [&](int i, int j) { *cell_of<Sum>(piece, i, j) = weight_at(i, j); });
  Patch patch = tile.inputs();
  patch.x += corner.x, patch.columns += size.x - tiling.window_width;
  patch.y += corner.y, patch.rows += size.y - tiling.window_height;
  tile.load_lanes<Sum, true>(patch, {});
  for_each_run<Sum>(tiling, tile, [&](auto& sums, int x, int y) {
    for_each_stretch<1>(size.x, [&](int first, auto taps) {
      const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + (x + first) * sizeof(Sum);
#pragma unroll 1
      for (int j = 0; j < size.y; ++j, in += tiling.in.pitch)
        add_taps(sums, cell_of<Sum>(piece, first, j), taps, along_row<Sum, Sum>(in));
    });
  });
  __syncthreads();
}

/// The tiling's window is one piece. The bound is one that leaves 128 registers.
template <class Sum>
__global__ __launch_bounds__(max_tile_threads, 1) void correlate_pieces(const __grid_constant__ Tiling tiling,
                                                                        const __grid_constant__ WindowSlices slices,
                                                                        const __grid_constant__ PieceWeights weights) {
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  for_each_run<Sum>(tiling, tile, [](auto& sums, int, int) {
    for (Sum& sum : sums) sum = 0;
  });
  const int width = weights.cells.width;
  const int height = weights.cells.height / slices.count();
  slices.for_each(tiling, tile, [&](int k, const Tile& slice) {
#pragma unroll 1
    for (int top = 0; top < height; top += tiling.window_height) {
#pragma unroll 1
      for (int left = 0; left < width; left += tiling.window_width) {
        const int2 size{min(width - left, tiling.window_width), min(height - top, tiling.window_height)};
        add_piece<Sum>(tiling, slice, weights.piece, {left, top}, size, [&](int i, int j) {
          return static_cast<Sum>(weights.cells.number(left + i, (top + j) * slices.count() + k) * weights.scale);
        });
      }
    }
  });
  if constexpr (sizeof(Sum) == 8)
    for_each_run<Sum>(tiling, tile, [&](auto& sums, int, int) { weights.quantiser.divide(sums); });
  tile.store<Sum>();
}

}  // namespace

bool correlate_in_pieces(const Correlation& job, Call& call, Gate gate) {
  const std::optional<Lanes> lanes = lanes_for(job);
  if (job.separable() || !lanes) return false;
  const Type lane = job.exact() || lanes->are_wide() ? Type::f64 : Type::f32;
  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  Stencil piece = job.stencil;
  const Size most = tuning.piece[lane == Type::f64 ? 1 : 0];
  const std::int64_t height = piece.window.height / row_step(piece);
  piece.window = {std::min(piece.window.width, most.width), ceil_div(height, ceil_div(height, most.height))};
  const auto divisor = static_cast<double>(job.divisor);
  PieceWeights weights{{}, lane == Type::f64 ? 1 : 1 / divisor, WideQuantiser(divisor)};
  const TileShape shape = with_busy_threads({tuning.piece_tile, 16, 8, roomy_threads}, piece, call.card(), fir_outputs);
  auto tiling = plan_tiles(piece, {lane, lane}, call.card(), shape, [&](Tiling& t) {
    t.take_in_and_out(3);
    weights.piece.pitch = round_up(t.window_width, 4) * size_of(lane);
    weights.piece.offset = t.take_bytes(weights.piece.pitch * t.window_height);
  });
  if (!tiling) return false;

  tiling->gate = gate;
  const WindowSlices slices(job.stencil);
  const std::optional<double> limit = lane == Type::f32 ? HUGE_VAL : limit_for_doubles(job);
  correlate_below(limit, job, call, gate, [&](const Correlation& placed) {
    weights.cells = upload(call, placed.weights);
    launch_tiles(call, lane == Type::f64 ? correlate_pieces<double> : correlate_pieces<float>, *tiling, slices,
                 weights);
  });
  return true;
}

}  // namespace tamis::detail::gpu
