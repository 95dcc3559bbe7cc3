// Ridges of one row. The cells beside it repeat it, or are the constant border, so a thread loads only along it.
// Limited by instructions.
#include "cuda/row_cells.cuh"
#include "cuda/runtime.hpp"
#include "ops/ridges/cuda/methods.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 128;
constexpr int run = 4;

template <int Side, class Value>
__global__ __launch_bounds__(threads) void ridges_of_row(const __grid_constant__ Stencil row,
                                                         const __grid_constant__ RidgeRules<Value> rules,
                                                         Rect measured) {
  const std::int64_t first = run * first_index();
  if (first >= row.dst.size.width) return;
  Value line[run + Side + 1];
  load_cells_of_row(line, row, first);

  // These two start one pixel before the outputs.
  Slope<Value> slopes[run + 2];
  Value strengths[run + 2];
#pragma unroll
  for (int k = 0; k < run + 2; ++k) {
    slopes[k] = rules.template slope<Side>([&](int i, int j) {
      return j != 0 && row.border == Border::constant ? static_cast<Value>(row.border_value) : line[k + Side / 2 + i];
    });
    strengths[k] = rules.strength(slopes[k]);
  }
  std::uint32_t grades[run];
#pragma unroll
  for (int k = 1; k <= run; ++k) {
    const std::int64_t x = first + k - 1;
    grades[k - 1] = rules.grade_along(rules.template direction<std::uint32_t>(slopes[k]), [&](int i, int j) {
      const bool is_beyond = (i < 0 && x == measured.x) || (i > 0 && x == measured.x + measured.width - 1);
      return !rules.replicates() && (is_beyond || j != 0) ? 0 : is_beyond ? strengths[k] : strengths[k + i];
    });
  }
  const auto columns = static_cast<int>(min(row.dst.size.width - first, std::int64_t{run}));
  BlockPlace<1, run>{.sample = first, .item = blockIdx.y, .columns = columns}.in(row.dst).template store_bits<1>(
      grades);
}

template <class Value>
void start(const Ridges& job, const Call& call) {
  const View& dst = job.stencil.dst;
  const dim3 blocks(ceil_div(dst.size.width, run * threads), dst.batch);
  launch(call, job.side() == 3 ? ridges_of_row<3, Value> : ridges_of_row<5, Value>, {blocks, threads}, job.stencil,
         RidgeRules<Value>(job), job.measured);
}

}  // namespace

Fit fit_row(const Ridges& job, const Call& /*call*/) {
  const ConstView& src = job.stencil.src;
  return fit_if(src.size.height == 1 && job.measured.height == 1 && src.channels == 1 && src.batch <= UINT16_MAX);
}

bool ridges_along_row(const Ridges& job, Call& call) {
  (job.computes_in_floats() ? start<float> : start<double>)(job, call);
  return true;
}

}  // namespace tamis::detail::gpu
