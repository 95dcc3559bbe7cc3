// A block puts the strengths and directions of its tile, and of a frame of one pixel, in shared memory, and then grades
// the tile from those. Limited by instructions.
#include "cuda/float_tile.cuh"
#include "cuda/joint_tiling.hpp"
#include "ops/ridges/cuda/methods.hpp"
#include "ops/ridges/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// A thread takes this many rows of four pixels at a time.
constexpr int rows = 2;

/// Cell (1, 1) of each plane is the tile's first pixel.
template <class Value>
struct RidgePlan {
  RidgeRules<Value> rules;
  Rect measured;
  int compared_channels;
  Planes strengths;
  Planes directions;
};

template <int Side, class Value>
__device__ void measure_block(const Tiling& tiling, const RidgePlan<Value>& plan, int x, int y) {
  const RidgeRules<Value>& rules = plan.rules;
  const auto for_each_slope = [&](int channel, auto visit) {
    Value samples[rows + Side - 1][8];
#pragma unroll
    for (int j = 0; j < rows + Side - 1; ++j) load_row<8>(samples[j], cell_of<Value>(tiling.in, x, y + j, channel));
#pragma unroll
    for (int n = 0; n < rows * 4; ++n) {
      visit(n, rules.template slope<Side>(
                   [&](int i, int j) { return samples[n / 4 + Side / 2 + j][n % 4 + Side / 2 + i]; }));
    }
  };
  Slope<Value> best[rows * 4];
  for_each_slope(0, [&](int n, Slope<Value> slope) { best[n] = slope; });
#pragma unroll 1
  for (int channel = 1; channel < plan.compared_channels; ++channel) {
    for_each_slope(channel, [&](int n, Slope<Value> slope) {
      if (rules.is_steeper(slope, best[n])) best[n] = slope;
    });
  }
#pragma unroll
  for (int j = 0; j < rows; ++j) {
    Four<Value> strengths;
    std::uint32_t directions = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      strengths.values[i] = rules.strength(best[4 * j + i]);
      directions |= rules.template direction<std::uint32_t>(best[4 * j + i]) << 8 * i;
    }
    *cell_of<Four<Value>>(plan.strengths, x / 4, y + j) = strengths;
    *cell_of<std::uint32_t>(plan.directions, x / 4, y + j) = directions;
  }
}

/// Gives those cells of the frame that lie beyond `measured` what the rules say.
template <class Value>
__device__ void mend_frame(const RidgePlan<Value>& plan, const Patch& outputs) {
  const Rect& measured = plan.measured;
  const int left = outputs.x == measured.x ? 1 : 0;
  const int top = outputs.y == measured.y ? 1 : 0;
  const int right = outputs.columns + (outputs.x + outputs.columns == measured.x + measured.width ? 0 : 1);
  const int bottom = outputs.rows + (outputs.y + outputs.rows == measured.y + measured.height ? 0 : 1);
  if (left == 0 && top == 0 && right > outputs.columns && bottom > outputs.rows) return;
  for_each_joint_task(outputs.columns + 2, outputs.rows + 2, [&](int x, int y) {
    Value* cell = cell_of<Value>(plan.strengths, x, y);
    const Value* nearest = cell_of<Value>(plan.strengths, min(max(x, left), right), min(max(y, top), bottom));
    if (cell != nearest) *cell = plan.rules.replicates() ? *nearest : 0;
  });
  __syncthreads();
}

template <class Value>
__device__ void grade_block(const Tiling& tiling, const RidgePlan<Value>& plan, const Patch& outputs, int x, int y) {
  Four<Value> strengths[rows + 2][2];
#pragma unroll
  for (int n = 0; n < 2 * (rows + 2); ++n)
    strengths[n / 2][n % 2] = *cell_of<Four<Value>>(plan.strengths, x / 4 + n % 2, y + n / 2);
  std::uint32_t grades[rows * 4];
#pragma unroll
  for (int n = 0; n < rows * 4; ++n) {
    const int column = n % 4 + 1;
    const int row = n / 4 + 1;
    const std::uint32_t directions = *cell_of<std::uint32_t>(plan.directions, x / 4 + column / 4, y + row);
    const std::uint32_t direction = directions >> 8 * (column % 4) & 3;
    const auto at = [&](int i, int j) { return strengths[row + j][(column + i) / 4].values[(column + i) % 4]; };
    grades[n] = plan.rules.grade_along(direction, at);
  }
  const BlockPlace<rows, 4> place{
      outputs.x + x, outputs.y + y, outputs.item, 1, Point{0, 1}, outputs.rows - y, min(outputs.columns - x, 4)};
  place.in(tiling.dst).template store_bits<1>(grades);
}

template <int Side, class Value>
__global__ __launch_bounds__(ridge_tile.threads, sizeof(Value) == 4 ? 3 : 2) void ridges_of_tile(
    const __grid_constant__ Tiling tiling, const __grid_constant__ RidgePlan<Value> plan) {
  const Tile tile(tiling);
  load_joint_reals<Value>(tiling, tile);
  const Patch outputs = tile.outputs();
  for_each_joint_task(ceil_div(outputs.columns + 2, 4), ceil_div(outputs.rows + 2, rows),
                      [&](int across, int down) { measure_block<Side>(tiling, plan, 4 * across, rows * down); });
  __syncthreads();
  mend_frame(plan, outputs);
  for_each_joint_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, rows),
                      [&](int across, int down) { grade_block(tiling, plan, outputs, 4 * across, rows * down); });
}

template <int Side, class Value>
bool start(const Ridges& job, const Call& call) {
  Stencil stencil = job.stencil;
  stencil.channels = job.compared_channels;  // So that a block loads them all.
  RidgePlan<Value> plan{RidgeRules<Value>(job), job.measured, job.compared_channels};
  const auto lay_out = [&](Tiling& t) {
    t.in = t.take((t.width + 8) * sizeof(Value), t.height + t.window_height - 1);
    const auto take_plane = [&](int cell_bytes) {
      const int pitch = pitch_for((t.width + 4) * cell_bytes);
      return Planes{t.take_bytes(pitch * (t.height + 2)), pitch};
    };
    plan.strengths = take_plane(sizeof(Value));
    plan.directions = take_plane(1);
  };
  TileShape shape{ridge_tile, 16, rows, ridge_tile.threads};
  if (stencil.dst.size.height <= flat_ridge_tile.height) shape = {flat_ridge_tile, 16, rows, ridge_tile.threads};
  shape = with_busy_threads(shape, stencil, call.card(), 2 * 4 * rows);
  const auto tiling = plan_joint_tiles(stencil, Lanes{type_of<Value>, Type::u8}, call.card(), shape, lay_out);
  if (!tiling) return false;
  launch_tiles(call, ridges_of_tile<Side, Value>, *tiling, plan);
  return true;
}

}  // namespace

bool ridges_in_tiles(const Ridges& job, Call& call) {
  if (job.computes_in_floats()) return (job.side() == 3 ? start<3, float> : start<5, float>)(job, call);
  return (job.side() == 3 ? start<3, double> : start<5, double>)(job, call);
}

}  // namespace tamis::detail::gpu
