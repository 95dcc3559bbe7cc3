// Gradients of one row or one column. The cells beside the line repeat it, or are the constant border, so a thread
// loads only along it. Limited by the instructions around each load.
#include "core/line.hpp"
#include "cuda/row_cells.cuh"
#include "cuda/shapes.hpp"
#include "ops/gradient/cuda/methods.hpp"
#include "ops/gradient/cuda/slopes.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 128;
constexpr int run = 4;

/// `row` is the stencil, turned if it `is_column`.
template <class Value, int Side>
__global__ __launch_bounds__(threads) void gradient_of_line(const __grid_constant__ Stencil row,
                                                            const __grid_constant__ SlopeOutputs outputs,
                                                            const __grid_constant__ SlopeWeights<Side, Value> weights,
                                                            bool is_column) {
  const std::int64_t first = run * first_index();
  if (first >= row.dst.size.width) return;
  const auto outside = static_cast<Value>(row.border_value);
  Value line[run + Side - 1];
  load_cells_of_row(line, row, first);

  Slopes<Value, 1, run> slopes;
#pragma unroll
  for (int cell = 0; cell < Side * Side; ++cell) {
    const int i = cell % Side;
    const int j = cell / Side;
    const bool is_filled = row.border == Border::constant && (is_column ? i : j) != Side / 2;
#pragma unroll
    for (int k = 0; k < run; ++k) {
      const Value sample = is_filled ? outside : is_column ? line[k + j] : line[k + i];
      slopes.xs[k] = fma(weights.at[j][i], sample, slopes.xs[k]);
      slopes.ys[k] = fma(weights.at[i][j], sample, slopes.ys[k]);
    }
  }
  slopes.scale(outputs);
  const auto columns = static_cast<int>(min(row.dst.size.width - first, std::int64_t{run}));
  slopes.store(outputs, {.sample = first, .item = blockIdx.y, .columns = columns});
}

template <class Value, int Side>
void start(const Gradient& job, const Call& call) {
  JobImages images = JobImages::of(job);
  const bool is_column = turn_to_row(images);
  const Stencil& row = images.stencil;
  const dim3 blocks(ceil_div(row.dst.size.width, run * threads), row.dst.batch);
  launch(call, gradient_of_line<Value, Side>, {blocks, threads}, row, SlopeOutputs(job),
         SlopeWeights<Side, Value>(job.weights), is_column);
}

}  // namespace

Fit fit_line(const Gradient& job, const Call& call) {
  const ConstView& src = job.stencil.src;
  if (!is_line(job) || src.channels != 1 || src.batch > UINT16_MAX) return Fit::unable;
  return fit_if(true, src.size.area() >= run * threads && is_long_line(job.stencil, call));
}

bool gradient_on_line(const Gradient& job, Call& call) {
  if (job.sums_in_floats())
    (job.weights.side == 3 ? start<float, 3> : start<float, 5>)(job, call);
  else
    (job.weights.side == 3 ? start<double, 3> : start<double, 5>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
