// A block puts the slopes of its tile in shared memory, and each thread then sums their products for 4x4 outputs.
// Limited by instructions.
#include "ops/moments/corners.hpp"

#include "cuda/float_tile.cuh"
#include "ops/moments/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// The planes of the slopes along x and along y.
using Slopes = std::array<Planes, 2>;

__device__ float* my_cell(const Planes& planes, int x, int y) {
  return cell_of<float>(planes, x, y, static_cast<int>(threadIdx.y));
}

__device__ void differentiate(const CornerResponse& job, const Planes& in, const Slopes& slopes, int x, int y) {
  float samples[4][8];
#pragma unroll
  for (int j = 0; j < 4; ++j) load_row<8>(samples[j], my_cell(in, x, y + j));
#pragma unroll
  for (int j = 0; j < 2; ++j) {
    Four<float> four[2];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto both = job.slopes([&](int column, int row) { return samples[j + row][i + column]; });
      four[0].values[i] = both[0], four[1].values[i] = both[1];
    }
#pragma unroll
    for (int axis = 0; axis < 2; ++axis) *reinterpret_cast<Four<float>*>(my_cell(slopes[axis], x, y + j)) = four[axis];
  }
}

/// Gives the slopes beyond the image what the border says.
__device__ void mend_frame(const CornerResponse& job, const Patch& inputs, const Slopes& slopes) {
  const auto [width, height] = job.stencil.src.size;
  if (inputs.x >= -1 && inputs.y >= -1 && inputs.x + inputs.columns <= width + 1 &&
      inputs.y + inputs.rows <= height + 1)
    return;
  for_each_task(inputs.columns - 2, inputs.rows - 2, [&](int x, int y) {
    const int i = job.shown(x, inputs.x + 1, width);
    const int j = job.shown(y, inputs.y + 1, height);
    if (i == x && j == y) return;
    for (const Planes& plane : slopes) *my_cell(plane, x, y) = i < 0 || j < 0 ? 0 : *my_cell(plane, i, j);
  });
  __syncthreads();
}

/// The sums of four neighbouring windows along a line. They share the cells that they all have.
template <int Side>
__device__ void sum_four(const float (&line)[Side + 3], float (&sums)[4]) {
  if constexpr (Side == 2) {
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[i] = line[i] + line[i + 1];
  } else {
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      float shared = line[Side > 3 ? 3 : i + 1];
#pragma unroll
      for (int k = 4; k < Side; ++k) shared += line[k];
      shared += Side == 3 ? line[i + 2] : i == 0 ? line[1] + line[2] : line[Side] + line[Side + 1];
      sums[i] = line[i] + shared, sums[i + 1] = shared + line[i + Side];
    }
  }
}

template <int Side>
__device__ void respond(const CornerResponse& job, const Slopes& slopes, int x, int y, float (&results)[16]) {
  constexpr int cells = Side + 3;
  float columns[3][4][cells];
#pragma unroll
  for (int j = 0; j < cells; ++j) {
    float row[2][round_up(cells, 4)];
#pragma unroll
    for (int axis = 0; axis < 2; ++axis) load_row<round_up(cells, 4)>(row[axis], my_cell(slopes[axis], x, y + j));
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      float terms[cells];
      float sums[4];
#pragma unroll
      for (int i = 0; i < cells; ++i) terms[i] = formulas::Corner::terms_of(row[0][i], row[1][i])[k];
      sum_four<Side>(terms, sums);
#pragma unroll
      for (int i = 0; i < 4; ++i) columns[k][i][j] = sums[i];
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    float sums[3][4];
#pragma unroll
    for (int k = 0; k < 3; ++k) sum_four<Side>(columns[k][i], sums[k]);
#pragma unroll
    for (int j = 0; j < 4; ++j)
      results[4 * j + i] = job.formula.finish<float>({sums[0][j], sums[1][j], sums[2][j]}, 0, 0)[0];
  }
}

template <int Side>
__global__ __launch_bounds__(corner_tile.threads, 2) void corners_of_tile(const __grid_constant__ Tiling tiling,
                                                                          const __grid_constant__ CornerResponse job,
                                                                          const __grid_constant__ Slopes slopes) {
  const Tile tile(tiling);
  load_floats(tiling, tile);
  const Patch inputs = tile.inputs();
  for_each_task(ceil_div(inputs.columns - 2, 4), ceil_div(inputs.rows - 2, 2),
                [&](int across, int down) { differentiate(job, tiling.in, slopes, 4 * across, 2 * down); });
  __syncthreads();
  mend_frame(job, inputs, slopes);

  const Patch outputs = tile.outputs();
  const int channel = outputs.channel + static_cast<int>(threadIdx.y);
  if (channel >= job.stencil.channels) return;
  for_each_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, 4), [&](int across, int down) {
    float results[16];
    respond<Side>(job, slopes, 4 * across, 4 * down, results);
    store_block<4>(results, tiling.dst, tiling.rounding, outputs, 4 * across, 4 * down, channel);
  });
}

bool corners_in_tiles(const CornerResponse& job, Call& call) {
  Slopes slopes;
  TileShape shape{corner_tile, 16, 4, corner_tile.threads};
  shape.outputs_per_thread = 4;
  const auto tiling = plan_tiles(job.stencil, Lanes{Type::f32, Type::f32}, call.card(), shape, [&](Tiling& t) {
    t.in = t.take((t.width + 12) * sizeof(float), t.height + t.window_height - 1);
    for (Planes& plane : slopes) plane = t.take((t.width + 8) * sizeof(float), t.height + t.window_height - 3);
  });
  constexpr std::array kernels{corners_of_tile<2>, corners_of_tile<3>, corners_of_tile<4>,
                               corners_of_tile<5>, corners_of_tile<6>, corners_of_tile<7>};
  if (tiling) launch_tiles(call, kernels[job.side() - 2], *tiling, job, slopes);
  return tiling.has_value();
}

}  // namespace
}  // namespace gpu

template <>
Methods<CornerResponse> cuda_methods() {
  static constexpr Method<CornerResponse> methods[] = {{"corners", nullptr, gpu::corners_in_tiles}};
  return methods;
}

}  // namespace tamis::detail
