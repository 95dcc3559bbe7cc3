// The weighted mean of the samples present in one launch: the code of `separable` and `direct`, once on the samples
// and once on their presence. Limited by the multiply-adds.
#include "cuda/present.cuh"

#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

enum Digit { presence, samples };

/// Wraps one of fir.cuh's readers.
template <class T, class Read>
__device__ auto digits_of(int digit, const PresentMeans& means, Read read) {
  return [=, &means](int at, float* four) {
    read(at, four);
#pragma unroll
    for (int i = 0; i < 4; ++i) four[i] = means.is_missing<T>(four[i]) ? 0 : digit == presence ? 1 : four[i];
  };
}

/// Fills the planes `out`. `add(digit, y, x, sums)` adds up one digit for a run of outputs.
template <class Add>
__device__ void store_means(const Tile& tile, const Tiling& tiling, const PresentMeans& means, Add add) {
  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    float sums[fir_outputs] = {};
    float weights[fir_outputs];
#pragma unroll 1
    for (int digit = presence; digit <= samples; ++digit) {
#pragma unroll
      for (int i = 0; i < fir_outputs; ++i) weights[i] = std::exchange(sums[i], 0);
      add(digit, y, run * fir_outputs, sums);
    }
    means.store(sums, weights, run_at<fir_outputs>(my_plane(tiling.out) + y * tiling.out.pitch, run * fir_outputs));
  });
}

/// `between` has a tile's height of rows for each digit.
template <class T>
__global__ __launch_bounds__(roomy_threads, 2) void weigh_twice(const __grid_constant__ Tiling tiling,
                                                                const __grid_constant__ TileWeights weights,
                                                                const __grid_constant__ PresentMeans means,
                                                                Planes between) {
  const Tile tile(tiling);
  weights.load_alone<float>();
  tile.load_lanes<T>();
  const auto row_of_sums = [&](int digit, int y) {
    return reinterpret_cast<float*>(my_plane(between) + (digit * tiling.height + y) * between.pitch);
  };
  for_each_task(tile.inputs().columns, 2 * ceil_div(tile.height(), fir_outputs), [&](int x, int run) {
    const int y = run / 2 * fir_outputs;
    float sums[fir_outputs] = {};
    for_each_stretch(tiling.window_height, [&](int first, auto taps) {
      const std::byte* top = my_plane(tiling.in) + (y + first) * tiling.in.pitch + x * sizeof(T);
      add_taps<taps()>(sums, weights.along_y<float>() + first,
                       digits_of<T>(run % 2, means, down_column<float, T>(top, tiling.in.pitch)));
    });
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i) row_of_sums(run % 2, y + i)[x] = sums[i];
  });
  __syncthreads();

  store_means(tile, tiling, means, [&](int digit, int y, int x, float(&sums)[fir_outputs]) {
    for_each_stretch(tiling.window_width, [&](int first, auto taps) {
      const auto* left = reinterpret_cast<const std::byte*>(row_of_sums(digit, y) + x + first);
      add_taps<taps()>(sums, weights.rows<float>() + first, along_row<float, float>(left));
    });
  });
  tile.store();
}

template <class T>
__global__ __launch_bounds__(roomy_threads, 2) void weigh_rows(const __grid_constant__ Tiling tiling,
                                                               const __grid_constant__ TileWeights weights,
                                                               const __grid_constant__ PresentMeans means) {
  const Tile tile(tiling);
  weights.load_alone<float>();
  tile.load_lanes<T>();
  store_means(tile, tiling, means, [&](int digit, int y, int x, float(&sums)[fir_outputs]) {
    for_each_stretch(tiling.window_width, [&](int first, auto taps) {
      const float* row = weights.rows<float>() + first;
      const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + (x + first) * sizeof(T);
#pragma unroll 1
      for (int j = 0; j < tiling.window_height; ++j, in += tiling.in.pitch, row += round_up(tiling.window_width, 4))
        add_taps<taps()>(sums, row, digits_of<T>(digit, means, along_row<float, T>(in)));
    });
  });
  tile.store();
}

}  // namespace

bool correlate_present(const OfPresent<Correlation>& given, Call& call) {
  const Stencil& stencil = given.stencil;
  const Lanes lanes = sum_lanes(stencil, given.exact(), [] { return false; });
  const double most = magnitude_of(given) * (given.exact() ? greatest_in_lane(stencil.src.type) : 0);
  if (!PresentMeans::takes(given.absence, given.gain, lanes) || !(most < 0x1p24)) return false;
  if (given.exact() && given.divisor < 0) return false;

  // Floats hold the exact sums too, which are divided by the weight present alone.
  Correlation job = as_separable(given);
  if (given.exact()) job.divisor = 1;
  job.stencil.src.type = Type::f32;

  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  const TileSize size =
      look_up(job.separable() ? tuning.present_separable_tile : tuning.direct_tile, stencil.window.height);
  Planes between;
  const auto tiling = plan_tiles(stencil, lanes, call.card(), {size, 16, 16, roomy_threads}, [&](Tiling& t) {
    if (job.separable()) {
      const int columns = t.width + t.window_width - 1;
      t.in = t.take(columns * size_of(lanes.in), t.height + t.window_height + 3);
      t.out = t.take_out(t.in.offset);
      between = t.take((columns + 4) * 4, 2 * t.height);
      t.spare_at(between.offset);
    } else {
      t.take_in_and_out(3);
    }
    t.take_bytes(TileWeights::bytes(job, lanes));
  });
  if (!tiling) return false;
  const TileWeights weights(call, job, *tiling);
  const PresentMeans means(given.absence, given.gain, lanes.out, stencil.rounding);
  dispatch_tuned(lanes.in, [&]<class T>() {
    job.separable() ? launch_tiles(call, weigh_twice<T>, *tiling, weights, means, between)
                    : launch_tiles(call, weigh_rows<T>, *tiling, weights, means);
  });
  return true;
}

}  // namespace tamis::detail::gpu
