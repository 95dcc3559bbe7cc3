// A block puts the slopes of its tile in shared memory, and each thread then sums their products for 4x4 outputs, or
// 4x2 in doubles. Limited by instructions, and doubles by shared memory.
#include "ops/moments/corners.hpp"

#include "cuda/float_tile.cuh"
#include "cuda/shapes.hpp"
#include "ops/moments/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// The planes of the slopes along x and along y.
using Slopes = std::array<Planes, 2>;

template <class Real>
__device__ Real* my_cell(const Planes& planes, int x, int y) {
  return cell_of<Real>(planes, x, y, static_cast<int>(threadIdx.y));
}

template <class Real>
__device__ void differentiate(const CornerResponse& job, const Planes& in, const Slopes& slopes, int x, int y) {
  Real samples[4][8];
#pragma unroll
  for (int j = 0; j < 4; ++j) load_row<8>(samples[j], my_cell<Real>(in, x, y + j));
#pragma unroll
  for (int j = 0; j < 2; ++j) {
    Four<Real> four[2];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto both = job.slopes([&](int column, int row) { return samples[j + row][i + column]; });
      four[0].values[i] = both[0], four[1].values[i] = both[1];
    }
#pragma unroll
    for (int axis = 0; axis < 2; ++axis)
      *reinterpret_cast<Four<Real>*>(my_cell<Real>(slopes[axis], x, y + j)) = four[axis];
  }
}

/// Gives the slopes beyond the image what the border says.
template <class Real>
__device__ void mend_frame(const CornerResponse& job, const Patch& inputs, const Slopes& slopes) {
  const auto [width, height] = job.stencil.src.size;
  if (inputs.x >= -1 && inputs.y >= -1 && inputs.x + inputs.columns <= width + 1 &&
      inputs.y + inputs.rows <= height + 1)
    return;
  for_each_task(inputs.columns - 2, inputs.rows - 2, [&](int x, int y) {
    const int i = job.shown(x, inputs.x + 1, width);
    const int j = job.shown(y, inputs.y + 1, height);
    if (i == x && j == y) return;
    for (const Planes& plane : slopes) *my_cell<Real>(plane, x, y) = i < 0 || j < 0 ? 0 : *my_cell<Real>(plane, i, j);
  });
  __syncthreads();
}

/// The sums of four neighbouring windows along a line. They share the cells that they all have.
template <int Side, class Real>
__device__ void sum_four(const Real (&line)[Side + 3], Real (&sums)[4]) {
  if constexpr (Side == 2) {
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[i] = line[i] + line[i + 1];
  } else {
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      Real shared = line[Side > 3 ? 3 : i + 1];
#pragma unroll
      for (int k = 4; k < Side; ++k) shared += line[k];
      shared += Side == 3 ? line[i + 2] : i == 0 ? line[1] + line[2] : line[Side] + line[Side + 1];
      sums[i] = line[i] + shared, sums[i + 1] = shared + line[i + Side];
    }
  }
}

/// Calls `take(term, sums)` with those along one row of the slopes.
template <int Side, class Real, class Take>
__device__ void sum_along(const Slopes& slopes, int x, int y, Take take) {
  constexpr int cells = Side + 3;
  Real row[2][round_up(cells, 4)];
#pragma unroll
  for (int axis = 0; axis < 2; ++axis) load_row<round_up(cells, 4)>(row[axis], my_cell<Real>(slopes[axis], x, y));
#pragma unroll
  for (int k = 0; k < 3; ++k) {
    Real terms[cells];
    Real sums[4];
#pragma unroll
    for (int i = 0; i < cells; ++i) terms[i] = formulas::Corner::terms_of(row[0][i], row[1][i])[k];
    sum_four<Side>(terms, sums);
    take(k, sums);
  }
}

template <int Side>
__device__ void respond(const CornerResponse& job, const Slopes& slopes, int x, int y, float (&results)[16]) {
  float columns[3][4][Side + 3];
#pragma unroll
  for (int j = 0; j < Side + 3; ++j) {
    sum_along<Side, float>(slopes, x, y + j, [&](int k, const float* sums) {
#pragma unroll
      for (int i = 0; i < 4; ++i) columns[k][i][j] = sums[i];
    });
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

/// Doubles have registers only for the rows that both outputs share, and one more.
template <int Side>
__device__ void respond(const CornerResponse& job, const Slopes& slopes, int x, int y, double (&results)[8]) {
  std::array<double, 3> shared[4] = {};
#pragma unroll 1
  for (int j = 1; j < Side; ++j) {
    sum_along<Side, double>(slopes, x, y + j, [&](int k, const double* sums) {
#pragma unroll
      for (int i = 0; i < 4; ++i) shared[i][k] += sums[i];
    });
  }
#pragma unroll
  for (int j = 0; j < 2; ++j) {
    std::array<double, 3> all[4];
    sum_along<Side, double>(slopes, x, y + j * Side, [&](int k, const double* sums) {
#pragma unroll
      for (int i = 0; i < 4; ++i) all[i][k] = shared[i][k] + sums[i];
    });
#pragma unroll
    for (int i = 0; i < 4; ++i) results[4 * j + i] = job.formula.finish<double>(all[i], 0, 0)[0];
  }
}

/// Sides that need about as many registers share a kernel.
template <class Real, int Least, int Most>
__global__ __launch_bounds__(corner_tile.threads, 2) void corners_of_tile(const __grid_constant__ Tiling tiling,
                                                                          const __grid_constant__ CornerResponse job,
                                                                          const __grid_constant__ Slopes slopes) {
  const Tile tile(tiling);
  load_reals<Real>(tiling, tile);
  const Patch inputs = tile.inputs();
  for_each_task(ceil_div(inputs.columns - 2, 4), ceil_div(inputs.rows - 2, 2),
                [&](int across, int down) { differentiate<Real>(job, tiling.in, slopes, 4 * across, 2 * down); });
  __syncthreads();
  mend_frame<Real>(job, inputs, slopes);

  constexpr int rows = 16 / sizeof(Real);
  const Patch outputs = tile.outputs();
  const int channel = outputs.channel + static_cast<int>(threadIdx.y);
  if (channel >= job.stencil.channels) return;
  for_each_task(ceil_div(outputs.columns, 4), ceil_div(outputs.rows, rows), [&](int across, int down) {
    Real results[4 * rows];
    with_constant<Least, Most>(job.side(),
                               [&](auto side) { respond<side()>(job, slopes, 4 * across, rows * down, results); });
    store_block<rows>(results, tiling.dst, tiling.rounding, outputs, 4 * across, rows * down, channel);
  });
}

bool corners_in_tiles(const CornerResponse& job, Call& call) {
  const bool in_floats = job.computes_in_floats();
  const Type lane = in_floats ? Type::f32 : Type::f64;
  Slopes slopes;
  TileShape shape{in_floats ? corner_tile : corner_tile_of_doubles, 16, in_floats ? 4 : 2, corner_tile.threads};
  shape = with_busy_threads(shape, job.stencil, call.card(), in_floats ? 16 : 8);
  shape.outputs_per_thread = 4;
  const auto tiling = plan_tiles(job.stencil, Lanes{lane, lane}, call.card(), shape, [&](Tiling& t) {
    t.in = t.take((t.width + 12) * size_of(lane), t.height + t.window_height - 1);
    for (Planes& plane : slopes) plane = t.take((t.width + 8) * size_of(lane), t.height + t.window_height - 3);
  });
  constexpr int most = CornerResponse::max_side;
  const auto kernel = !in_floats        ? corners_of_tile<double, 2, most>
                      : job.side() <= 3 ? corners_of_tile<float, 2, 3>
                                        : corners_of_tile<float, 4, most>;
  if (tiling) launch_tiles(call, kernel, *tiling, job, slopes);
  return tiling.has_value();
}

}  // namespace
}  // namespace gpu

template <>
Methods<CornerResponse> cuda_methods() {
  static constexpr Method<CornerResponse> methods[] = {gpu::planar_method<CornerResponse>,
                                                       {"corners", nullptr, gpu::corners_in_tiles}};
  return methods;
}

}  // namespace tamis::detail
