// The 3x3 or 5x5 median of a small image, by a network that four outputs in a column share; see strip.hpp.
#include "cuda/strip.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/words.cuh"

namespace tamis::detail::gpu {
namespace {

using strips::rows;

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
  static __device__ Value max_beside(Value a, Value b, Value /*least*/) { return max(a, b); }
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

}  // namespace

bool median_in_strips(const Ranking& job, Call& call) {
  const auto kernel = dispatch_tuned(job.stencil.src.type, [&]<class T>() {
    return job.stencil.window.width == 3 ? median_of_strips<T, 3> : median_of_strips<T, 5>;
  });
  launch(call, kernel, strips::narrow_grid(job.stencil, call), Strips(job.stencil));
  return true;
}

}  // namespace tamis::detail::gpu
