// A weighted sum of the samples present in one launch: the code of `separable` and `direct`, once on the samples
// and once on their presence. Limited by the multiply-adds.
#include "cuda/present.cuh"

#include "ops/correlate/cuda/fir.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/cuda/tile_weights.cuh"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

enum Digit { presence, samples };

template <class T>
__device__ float digit_of(int digit, const PresentMeans& means, float value) {
  const bool is_missing = means.is_missing<T>(value);
  return digit == presence ? means.presence(is_missing) : is_missing ? 0 : value;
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
    for_each_stretch<4>(tiling.window_height, [&](int first, auto taps) {
      const std::byte* top = my_plane(tiling.in) + (y + first) * tiling.in.pitch + x * sizeof(T);
      add_taps(sums, weights.along_y<float>() + first, taps, [&](int at, float* four) {
        down_column<float, T>(top, tiling.in.pitch)(at, four);
#pragma unroll
        for (int i = 0; i < 4; ++i) four[i] = digit_of<T>(run % 2, means, four[i]);
      });
    });
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i) row_of_sums(run % 2, y + i)[x] = sums[i];
  });
  __syncthreads();

  store_means(tile, tiling, means, [&](int digit, int y, int x, float(&sums)[fir_outputs]) {
    for_each_stretch<4>(tiling.window_width, [&](int first, auto taps) {
      const auto* left = reinterpret_cast<const std::byte*>(row_of_sums(digit, y) + x + first);
      add_taps(sums, weights.rows<float>() + first, taps, along_row<float, float>(left));
    });
  });
  tile.store();
}

/// Each sample serves many rows of the kernel, so it is split first. `split` has the tile's rows for each digit.
template <class T>
__global__ __launch_bounds__(roomy_threads, 2) void weigh_rows(const __grid_constant__ Tiling tiling,
                                                               const __grid_constant__ TileWeights weights,
                                                               const __grid_constant__ PresentMeans means,
                                                               Planes split) {
  const Tile tile(tiling);
  weights.load_alone<float>();
  tile.load_lanes<T>();
  const auto row_of_digits = [&](int digit, int y) {
    return my_plane(split) + (digit * (tiling.height + tiling.window_height - 1) + y) * split.pitch;
  };
  for_each_task(ceil_div(tile.inputs().columns, 4), tile.inputs().rows, [&](int group, int y) {
    float four[4];
    along_row<float, T>(my_plane(tiling.in) + y * tiling.in.pitch)(4 * group, four);
#pragma unroll
    for (const int digit : {presence, samples}) {
      const auto at = [&](int i) { return digit_of<T>(digit, means, four[i]); };
      reinterpret_cast<float4*>(row_of_digits(digit, y))[group] = {at(0), at(1), at(2), at(3)};
    }
  });
  __syncthreads();

  store_means(tile, tiling, means, [&](int digit, int y, int x, float(&sums)[fir_outputs]) {
    for_each_stretch<4>(tiling.window_width, [&](int first, auto taps) {
      const float* row = weights.rows<float>() + first;
      const std::byte* in = row_of_digits(digit, y) + (x + first) * sizeof(float);
#pragma unroll 1
      for (int j = 0; j < tiling.window_height; ++j, in += split.pitch, row += round_up(tiling.window_width, 4))
        add_taps(sums, row, taps, along_row<float, float>(in));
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
    const int columns = t.width + t.window_width - 1;
    const int rows = t.height + t.window_height - 1;
    t.in = t.take((columns + 3) * size_of(lanes.in), rows + 4);
    t.out = t.take_out(t.in.offset);
    between = t.take((columns + 4) * 4, 2 * (job.separable() ? t.height : rows));
    t.spare_at(between.offset);
    t.take_bytes(TileWeights::bytes(job, lanes));
  });
  if (!tiling) return false;
  const TileWeights weights(call, job, *tiling);
  const PresentMeans means(given.absence, given.gain, lanes.out, stencil.rounding);
  dispatch_tuned(lanes.in, [&]<class T>() {
    launch_tiles(call, job.separable() ? weigh_twice<T> : weigh_rows<T>, *tiling, weights, means, between);
  });
  return true;
}

}  // namespace tamis::detail::gpu
