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

/// As `PresentMeans`, for sums in doubles, whose weights have not had the divisor.
struct WideMeans {
  explicit WideMeans(const OfPresent<Correlation>& job)
      : test(job.absence.is_missing), gain(job.gain), out(job.absence.out) {
    if (gain.rescales == 0) gain.denominator = static_cast<double>(job.divisor);
  }

  template <class T>
  [[nodiscard]] __device__ bool is_missing(double value) const {
    return test.of_number(value);
  }
  [[nodiscard]] __device__ double presence(bool is_missing) const { return !is_missing ? 1 : gain.rescales ? 0 : NAN; }

  template <int Count, class Where>
  __device__ void store(double (&sums)[Count], const double (&weights)[Count], const Where& where) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const bool none = gain.rescales ? weights[i] == 0 : is_nan(weights[i]);
      sums[i] = none ? out : gain.result(none ? 1 : sums[i], none ? 1 : weights[i]);
    }
    store_unpacked(sums, where);
  }

  MissingTest test;
  Gain gain;
  double out;
};

/// For a tile of `T`s.
template <class T>
using SumOf = std::conditional_t<sizeof(T) == 8, double, float>;
template <class T>
using MeansOf = std::conditional_t<sizeof(T) == 8, WideMeans, PresentMeans>;

template <class T>
__device__ SumOf<T> digit_of(int digit, const MeansOf<T>& means, SumOf<T> value) {
  const bool is_missing = means.template is_missing<T>(value);
  return digit == presence ? means.presence(is_missing) : is_missing ? 0 : value;
}

/// Fills the planes `out`. `add(digit, y, x, sums)` adds up one digit for a run of outputs.
template <class T, class Add>
__device__ void store_means(const Tile& tile, const Tiling& tiling, const MeansOf<T>& means, Add add) {
  for_each_task(tile.height(), ceil_div(tile.width(), fir_outputs), [&](int y, int run) {
    SumOf<T> sums[fir_outputs] = {};
    SumOf<T> weights[fir_outputs];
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
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<T>) void weigh_twice(const __grid_constant__ Tiling tiling,
                                                               const __grid_constant__ TileWeights weights,
                                                               const __grid_constant__ MeansOf<T> means,
                                                               Planes between) {
  using Sum = SumOf<T>;
  const Tile tile(tiling);
  weights.load_alone<Sum>();
  tile.load_lanes<T>();
  const auto row_of_sums = [&](int digit, int y) {
    return reinterpret_cast<Sum*>(my_plane(between) + (digit * tiling.height + y) * between.pitch);
  };
  for_each_task(tile.inputs().columns, 2 * ceil_div(tile.height(), fir_outputs), [&](int x, int run) {
    const int y = run / 2 * fir_outputs;
    Sum sums[fir_outputs] = {};
    for_each_stretch<4>(tiling.window_height, [&](int first, auto taps) {
      const std::byte* top = my_plane(tiling.in) + (y + first) * tiling.in.pitch + x * sizeof(T);
      add_taps(sums, weights.along_y<Sum>() + first, taps, [&](int at, Sum* four) {
        down_column<Sum, T>(top, tiling.in.pitch)(at, four);
#pragma unroll
        for (int i = 0; i < 4; ++i) four[i] = digit_of<T>(run % 2, means, four[i]);
      });
    });
#pragma unroll
    for (int i = 0; i < fir_outputs; ++i) row_of_sums(run % 2, y + i)[x] = sums[i];
  });
  __syncthreads();

  store_means<T>(tile, tiling, means, [&](int digit, int y, int x, Sum(&sums)[fir_outputs]) {
    for_each_stretch<4>(tiling.window_width, [&](int first, auto taps) {
      const auto* left = reinterpret_cast<const std::byte*>(row_of_sums(digit, y) + x + first);
      add_taps(sums, weights.rows<Sum>() + first, taps, along_row<Sum, Sum>(left));
    });
  });
  tile.store<ResultLane<Sum>>();
}

/// Each sample serves many rows of the kernel, so it is split first. `split` has the tile's rows for each digit.
template <class T>
__global__ __launch_bounds__(roomy_threads,
                             roomy_blocks<T>) void weigh_rows(const __grid_constant__ Tiling tiling,
                                                              const __grid_constant__ TileWeights weights,
                                                              const __grid_constant__ MeansOf<T> means, Planes split) {
  using Sum = SumOf<T>;
  const Tile tile(tiling);
  weights.load_alone<Sum>();
  tile.load_lanes<T>();
  const auto row_of_digits = [&](int digit, int y) {
    return my_plane(split) + (digit * (tiling.height + tiling.window_height - 1) + y) * split.pitch;
  };
  for_each_task(ceil_div(tile.inputs().columns, 4), tile.inputs().rows, [&](int group, int y) {
    Sum four[4];
    along_row<Sum, T>(my_plane(tiling.in) + y * tiling.in.pitch)(4 * group, four);
#pragma unroll
    for (const int digit : {presence, samples}) {
      WordOf<Sum> digits[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) digits[i] = bits_as<WordOf<Sum>>(digit_of<T>(digit, means, four[i]));
      store_words<4>(row_of_digits(digit, y) + group * sizeof digits, digits);
    }
  });
  __syncthreads();

  store_means<T>(tile, tiling, means, [&](int digit, int y, int x, Sum(&sums)[fir_outputs]) {
    for_each_stretch<4>(tiling.window_width, [&](int first, auto taps) {
      const Sum* row = weights.rows<Sum>() + first;
      const std::byte* in = row_of_digits(digit, y) + (x + first) * sizeof(Sum);
#pragma unroll 1
      for (int j = 0; j < tiling.window_height; ++j, in += split.pitch, row += round_up(tiling.window_width, 4))
        add_taps(sums, row, taps, along_row<Sum, Sum>(in));
    });
  });
  tile.store<ResultLane<Sum>>();
}

/// Whether such lanes hold the job's sums, and what a missing sample or output is.
bool lanes_hold(const OfPresent<Correlation>& job, Lanes lanes) {
  const Stencil& stencil = job.stencil;
  const double most = magnitude_of(job) * (job.exact() ? greatest_in_lane(stencil.src.type) : 0);
  if (job.exact() && job.divisor < 0) return false;
  if (!lanes.are_wide()) return PresentMeans::takes(job.absence, job.gain, lanes) && most < 0x1p24;
  return most < wide_sum_limit && !is_wide_integer(stencil.src.type) && !is_wide_integer(stencil.dst.type);
}

}  // namespace

bool correlate_present(const OfPresent<Correlation>& given, Call& call) {
  const Stencil& stencil = given.stencil;
  const Lanes lanes = sum_lanes(stencil, given.exact(), [] { return false; });
  if (!lanes_hold(given, lanes)) return false;

  // Floats hold the exact sums too, which are divided by the weight present alone.
  Correlation job = as_separable(given);
  if (given.exact()) job.divisor = 1;
  job.stencil.src.type = Type::f32;

  const CorrelateTuning& tuning = for_card(correlate_tunings, call.card());
  const int sum_bytes = lanes.are_wide() ? 8 : 4;
  const TileSize size = lanes.are_wide() ? tuning.wide_present_tile[job.separable() ? 1 : 0]
                                         : look_up(job.separable() ? tuning.present_separable_tile : tuning.direct_tile,
                                                   stencil.window.height);
  Planes between;
  const auto tiling = plan_tiles(stencil, lanes, call.card(), {size, 16, 16, roomy_threads}, [&](Tiling& t) {
    const int columns = t.width + t.window_width - 1;
    const int rows = t.height + t.window_height - 1;
    t.in = t.take((columns + 3) * size_of(lanes.in), rows + 4);
    t.out = t.take_out(t.in.offset);
    between = t.take((columns + 4) * sum_bytes, 2 * (job.separable() ? t.height : rows));
    t.spare_at(between.offset);
    t.take_bytes(TileWeights::bytes(job, lanes));
  });
  if (!tiling) return false;
  const TileWeights weights(call, job, *tiling);
  const auto start = [&]<class T>(const MeansOf<T>& means) {
    launch_tiles(call, job.separable() ? weigh_twice<T> : weigh_rows<T>, *tiling, weights, means, between);
  };
  if (lanes.are_wide())
    start.operator()<double>(WideMeans(given));
  else
    dispatch_tuned(lanes.in, [&]<class T>() {
      start.template operator()<T>({given.absence, given.gain, lanes.out, stencil.rounding});
    });
  return true;
}

}  // namespace tamis::detail::gpu
