// A separable kernel in one launch: down the columns into shared memory, unrounded, then along the rows.
// Limited by memory for a few taps, and by the multiply-adds for many.
//
// Long kernels take two passes: this code with a single tap along the rows, then the direct method. The longest add up
// the first pass piece by piece.
#include "cuda/passes.hpp"
#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The bits of an unsigned sample are those of a float that is 2^149 times too small, so they need no conversion if the
/// factors make up for it. Tame ones stay normal, and so do the sums between the passes.
template <class T, class Sum>
constexpr bool takes_bits = std::is_unsigned_v<T> && std::is_same_v<Sum, float>;
constexpr std::array lift_for_bits{0x1p62, 0x1p87};

template <class T, class Sum>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<Sum>) void correlate_twice(const __grid_constant__ Tiling tiling,
                                                                     const __grid_constant__ TileWeights weights,
                                                                     Planes between) {
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  if (!weights.load<T, Sum>(tile, tiling)) return;

  for_each_task(tile.inputs().columns, ceil_div(tile.height(), fir_outputs), [&](int x, int run) {
    const int y = run * fir_outputs;
    Sum sums[fir_outputs] = {};
    for_each_stretch<4>(tiling.window_height, [&](int first, auto taps) {
      const std::byte* top = my_plane(tiling.in) + (y + first) * tiling.in.pitch + x * sizeof(T);
      add_taps(sums, weights.along_y<Sum>() + first, taps,
               down_column<Sum, T, takes_bits<T, Sum>>(top, tiling.in.pitch));
    });
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i)
      reinterpret_cast<Sum*>(my_plane(between) + (y + i) * between.pitch)[x] = sums[i];
  });
  __syncthreads();

  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    Sum sums[fir_outputs] = {};
    for_each_stretch<4>(tiling.window_width, [&](int first, auto taps) {
      const std::byte* left = my_plane(between) + y * between.pitch + (run * fir_outputs + first) * sizeof(Sum);
      add_taps(sums, weights.rows<Sum>() + first, taps, along_row<Sum, Sum>(left));
    });
    weights.store(sums, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
  tile.store<ResultLane<Sum>, Finish::sixteen>();
}

}  // namespace

std::optional<SeparablePlan> plan_separable(const Correlation& job, const Call& call, bool rarely_run) {
  const std::optional<Lanes> lanes = lanes_for(job);
  if (!lanes) return {};
  const int sample_bytes = size_of(lanes->in);
  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  TileShape shape{
      rarely_run ? tuning.gated_tile : look_up(tuning.separable_tile, job.stencil.window.height)[sample_bytes], 16, 16,
      roomy_threads};
  if (rarely_run) shape.resident_blocks = 1;
  Planes between;
  const auto tiling = plan_tiles(job.stencil, *lanes, call.card(), shape, [&](Tiling& t) {
    const int columns = t.width + t.window_width - 1;
    t.in = t.take(columns * sample_bytes, t.height + t.window_height + 3);
    t.out = t.take_out(t.in.offset);
    between = t.take((columns + 4) * std::max(sample_bytes, 4), t.height);
    t.spare_at(between.offset);
    t.take_bytes(TileWeights::bytes(job, t.lanes));
  });
  return tiling ? std::optional<SeparablePlan>({*tiling, between}) : std::nullopt;
}

void run_separable(SeparablePlan plan, const Correlation& job, Call& call, Gate gate) {
  plan.tiling.gate = gate;
  dispatch_sums(job, plan.tiling.lanes, [&]<class T, class Sum>() {
    const TileWeights weights(call, job, plan.tiling, takes_bits<T, Sum> ? lift_for_bits : std::array{1.0, 1.0});
    launch_tiles(call, correlate_twice<T, Sum>, plan.tiling, weights, plan.between);
  });
}

Correlation as_separable(Correlation job) {
  if (!job.separable() && job.weights.width == 1) {
    job.along_y = job.weights.transposed();
    static const std::int32_t one = 1;
    job.weights = Cells::dense(&one, Type::i32, 1, 1);
  }
  return job;
}

bool correlate_separably(const Correlation& given, Call& call) {
  const Correlation job = as_separable(given);
  const std::optional<SeparablePlan> plan = plan_separable(job, call);
  if (plan) run_separable(*plan, job, call);
  return plan.has_value();
}

bool correlate_in_two_passes(const Correlation& given, Call& call) {
  const Correlation job = as_separable(given);
  static const float one = 1;  // It keeps the first pass from counting as exact, whatever the weights' type.
  const Type between = !job.exact() && narrow_sums_may_do(job) ? Type::f32 : Type::f64;
  const int taps = job.along_y.width;
  const int most = for_card(correlate_tunings, call.card()).most_column_bytes / size_of(between);
  const int each = ceil_div(taps, ceil_div(taps, most));
  Correlation first{job.stencil, Cells::dense(&one, Type::f32, 1, 1), job.along_y.columns(0, each)};
  first.stencil.window = {1, each};
  first.stencil.write_to({.type = between, .size = {16, 16}, .channels = job.stencil.dst.channels});
  if (!plan_separable(first, call)) return false;  // A plan can always fall back on this smallest tile.

  correlate_below(limit_for_doubles(job), job, call, {}, [&](const Correlation& placed) {
    const Cells along_x = upload(call, placed.weights);
    const Cells along_y = upload(call, placed.along_y);
    Correlation piece = first;
    piece.weights = upload(call, first.weights);
    in_two_passes(call, job.stencil, between, Between::upright, [&](const Passes& passes) {
      for (int top = 0; top < taps; top += each) {
        piece.along_y = along_y.columns(top, std::min(each, taps - top));
        piece.stencil = passes.columns;
        piece.stencil.window.height = piece.along_y.width;
        piece.stencil.origin.y += top;
        if (top > 0) piece.stencil.epilogue = Epilogue::plus(passes.columns.dst);
        run_separable(*plan_separable(piece, call), piece, call);
      }
      correlate_tap_by_tap({passes.rows, along_x, {}, job.divisor}, call, {});
    });
  });
  return true;
}

}  // namespace tamis::detail::gpu
