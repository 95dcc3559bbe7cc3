// A separable kernel in one launch: down the columns into shared memory, unrounded, then along the rows.
// Limited by memory for a few taps, and by the multiply-adds for many.
//
// Very long kernels take two launches: this code with a single tap along the rows, then the direct method.
#include "cuda/passes.hpp"
#include "filters/convolve/cuda.hpp"
#include "filters/convolve/cuda_fir.cuh"
#include "filters/convolve/cuda_weights.cuh"
#include "filters/convolve/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class T, class Sum>
__global__ __launch_bounds__(convolve_tuning::roomy_threads,
                             2) void correlate_twice(const __grid_constant__ Tiling tiling,
                                                     const __grid_constant__ TileWeights weights, Planes between) {
  if (tiling.gate.closed()) return;
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;

  for_each_task(tile.inputs().columns, ceil_div(tile.height(), fir_outputs), [&](int x, int run) {
    const int y = run * fir_outputs;
    Sum sums[fir_outputs] = {};
    for_each_stretch(tiling.window_height, [&](int first, auto taps) {
      const std::byte* top = my_plane(tiling.in) + (y + first) * tiling.in.pitch + x * sizeof(T);
      add_taps<taps()>(sums, weights.along_y<Sum>() + first, down_column<Sum, T>(top, tiling.in.pitch));
    });
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i)
      reinterpret_cast<Sum*>(my_plane(between) + (y + i) * between.pitch)[x] = sums[i];
  });
  __syncthreads();

  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum sums[fir_outputs] = {};
    for_each_stretch(tiling.window_width, [&](int first, auto taps) {
      const std::byte* left = my_plane(between) + y * between.pitch + (run * fir_outputs + first) * sizeof(Sum);
      add_taps<taps()>(sums, weights.rows<Sum>() + first, along_row<Sum, Sum>(left));
    });
    weights.finisher().store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
  tile.store();
}

struct Plan {
  Tiling tiling;
  Planes between;
};

std::optional<Plan> plan(const Correlation& job, const Call& call) {
  Planes between;
  const auto tiling =
      plan_tiles(job.stencil, call.card(),
                 convolve_tuning::separable_tile(size_of(job.stencil.src.type), job.stencil.window), [&](Tiling& t) {
                   const int columns = t.width + t.window_width - 1;
                   t.in = t.take(columns * size_of(job.stencil.src.type), t.height + t.window_height + 3);
                   t.out = t.take_out(t.in.offset);
                   between = t.take((columns + 4) * 4, t.height);
                   t.spare_at(between.offset);
                   t.take_bytes(TileWeights::bytes(job));
                 });
  return tiling ? std::optional<Plan>({*tiling, between}) : std::nullopt;
}

/// A kernel of one column is separable as it stands, and runs faster so.
Correlation as_separable(Correlation job) {
  if (!job.separable() && job.weights.width == 1) {
    job.along_y = job.weights.transposed();
    static const std::int32_t one = 1;
    job.weights = Cells::dense(&one, Type::i32, 1, 1);
  }
  return job;
}

Fit fit_fused(const Correlation& given, const Call& call) {
  const Correlation job = as_separable(given);
  const auto [width, height] = job.stencil.window;
  return fit_if(job.separable() && tiled_kernels_take(job) && plan(job, call),
                job.exact() || std::min(width, height) <= convolve_tuning::max_fused_side);
}

/// The first of two passes, in floats whatever the weights' type.
Correlation down_columns(const Correlation& job, const Stencil& stencil) {
  static const float one = 1;
  return {stencil, Cells::dense(&one, Type::f32, 1, 1), job.along_y, 1, job.rounding};
}

Fit fit_two_pass(const Correlation& job, const Call& call) {
  if (!job.separable() || job.exact() || !tiled_kernels_take(job)) return Fit::unable;
  Stencil columns = job.stencil;
  columns.window.width = 1;
  columns.dst.type = Type::f32;
  return fit_if(plan(down_columns(job, columns), call).has_value());
}

void run_two_pass(const Correlation& host_job, Call& call) {
  Correlation job = host_job;
  job.weights = upload(call, job.weights);
  Correlation first = down_columns(job, job.stencil);
  first.weights = upload(call, first.weights);
  first.along_y = upload(call, first.along_y);
  for_each_band(call, job.stencil, Type::f32, Between::upright, [&](const Passes& passes) {
    first.stencil = passes.columns;
    correlate_fused(first, call, {});
    correlate_direct({passes.rows, job.weights, {}, job.divisor, job.rounding}, call, {});
  });
}

}  // namespace

void correlate_fused(const Correlation& job, Call& call, Gate gate) {
  Plan planned = *plan(job, call);
  planned.tiling.gate = gate;
  const TileWeights weights(call, job, planned.tiling);
  dispatch_sums(job, [&]<class T, class Sum>() {
    launch_tiles(call, correlate_twice<T, Sum>, planned.tiling, weights, planned.between);
  });
}

const Method<Correlation> convolve_separable{
    "separable", fit_fused, [](const Correlation& job, Call& call) { correlate_fused(as_separable(job), call, {}); }};
const Method<Correlation> convolve_two_pass{"two_pass", fit_two_pass, run_two_pass};

}  // namespace tamis::detail::gpu
