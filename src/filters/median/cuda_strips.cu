// The 3x3 or 5x5 median of a small image, by a network that four outputs in a column share; see strip.hpp.
#include "cuda/strip.cuh"
#include "filters/median/cuda.hpp"
#include "filters/median/cuda_words.cuh"

namespace tamis::detail::gpu {
namespace {

using strips::rows;

/// Measured on an H100 80GB HBM3, in samples for each multiprocessor.
constexpr std::int64_t most_for_strips(std::int64_t side) { return side == 3 ? 9'000 : 3'500; }

template <class Value, int Side>
struct StripOps {
  Value samples[rows + Side - 1][Side];
  Value results[rows];

  [[nodiscard]] __device__ Value load(int x, int y) const { return samples[y][x]; }
  __device__ void store(int /*x*/, int y, Value median, Value /*same*/) { results[y] = median; }

  template <class... Values>
  static __device__ Value min(Values... values) {
    return value_extremum<false>(values...);
  }
  template <class... Values>
  static __device__ Value max(Values... values) {
    return value_extremum<true>(values...);
  }
};

template <class T, int Side>
__global__ __launch_bounds__(strips::max_threads) void median_of_strips(const __grid_constant__ Strips frame) {
  static_assert(ColumnNetwork<Side>::tile_height == rows);
  const NarrowStrip<Side> strip(frame);
  StripOps<Widened<T>, Side> ops;
  strip.template scan<T, Widened<T>>([&](int y, const Widened<T>* line) {
#pragma unroll
    for (int x = 0; x < Side; ++x) ops.samples[y][x] = line[x];
  });
  ColumnNetwork<Side>::run(ops);
  if (strip.has_outputs()) store_strip<T>(strip, ops.results);
}

Fit fit(const Ranking& job, const Call& call) {
  return fit_if(job.is_plain_median() && strips::take(job.stencil),
                has_at_most(job.stencil, call, most_for_strips(job.stencil.window.width)));
}

void run(const Ranking& job, Call& call) {
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    return job.stencil.window.width == 3 ? median_of_strips<T, 3> : median_of_strips<T, 5>;
  });
  launch(call, kernel, strips::narrow_grid(job.stencil, call), Strips(job.stencil));
}

}  // namespace

const Method<Ranking> median_strips{"strips", fit, run};

}  // namespace tamis::detail::gpu
