// Gradients of a large image of one channel. A thread computes a block of outputs from the tile in shared memory, and
// writes every output straight from its registers. Limited by memory for floats, and else by the multiply-adds and
// roots.
#include "cuda/tile.cuh"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"
#include "ops/gradient/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The rows of a thread's block, which is four outputs wide.
constexpr int rows_for(int side, Type lane) {
  return lane == Type::f32 ? 2 : (side == 3 ? 4 : 2) / (lane == Type::f64 ? 2 : 1);
}
/// Floats wait for memory, which more blocks hide.
constexpr int blocks_for(int side, Type lane) { return side == 3 && lane == Type::f32 ? 4 : 3; }
constexpr int max_threads = 256;

template <class T>
using SumOf = std::conditional_t<sizeof(T) == 8, double, float>;

template <class T, int Side>
__global__ __launch_bounds__(max_threads, blocks_for(Side, type_of<T>)) void gradient_of_tile(
    const __grid_constant__ Tiling tiling, const __grid_constant__ SlopeOutputs outputs,
    const __grid_constant__ SlopeWeights<Side, SumOf<T>> weights) {
  constexpr int rows = rows_for(Side, type_of<T>);
  const Tile tile(tiling);
  tile.load_lanes<T>();
  const Patch patch = tile.outputs();
  for_each_task(ceil_div(patch.columns, 4), ceil_div(patch.rows, rows), [&](int across, int down) {
    const int x = 4 * across;
    const int y = rows * down;
    const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + x * sizeof(T);
    Slopes<SumOf<T>, rows, 4> slopes;
#pragma unroll
    for (int row = 0; row < rows + Side - 1; ++row, in += tiling.in.pitch) {
      WordOf<T> words[2 * words_of_four<T>];
      load_words<words_of_four<T>>(words, in);
      load_words<words_of_four<T>>(words + words_of_four<T>, in + 4 * sizeof(T));
      SumOf<T> samples[4 + Side - 1];
#pragma unroll
      for (int i = 0; i < 4 + Side - 1; ++i) samples[i] = sample_at<SumOf<T>, T>(words, i);
      slopes.add_row(weights, row, samples);
    }
    slopes.scale(outputs);
    slopes.store(outputs, {patch.x + x, patch.y + y, patch.item, 1, {0, 1}, patch.rows - y, min(patch.columns - x, 4)});
  });
}

template <int Side>
void start(const Tiling& tiling, const Gradient& job, const Call& call) {
  dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, float, double>(tiling.lanes.in, [&]<class T>() {
    launch_tiles(call, gradient_of_tile<T, Side>, tiling, SlopeOutputs(job), SlopeWeights<Side, SumOf<T>>(job.weights));
  });
}

}  // namespace

bool gradient_in_tiles(const Gradient& job, Call& call) {
  const Type type = job.stencil.src.type;
  // The offset of a key cancels in a derivative.
  const Type lane = !job.sums_in_floats() ? Type::f64 : type == Type::i8 ? Type::u8 : value_lane(type);
  const int sample_bytes = size_of(lane);
  const TileSize size = for_card(gradient_tunings, call.card()).tile[sample_bytes];
  const auto tiling = plan_tiles(
      job.stencil, {lane, job.stencil.result}, call.card(), {size, 16, rows_for(job.weights.side, lane), max_threads},
      [&](Tiling& t) { t.in = t.take((t.width + 4) * sample_bytes, t.height + t.window_height - 1); });
  if (tiling) (job.weights.side == 3 ? start<3> : start<5>)(*tiling, job, call);
  return tiling.has_value();
}

}  // namespace tamis::detail::gpu
