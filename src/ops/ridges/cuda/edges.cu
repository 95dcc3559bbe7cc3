// Canny's edges in a small image of one channel. A thread grades a strip (cuda/strip.hpp): it finds the strengths down
// its own column, and its neighbours in the warp lend it theirs. The block's grades are then a tile of
// cuda/pixel_forest.cuh.
#include "cuda/pixel_forest.cuh"
#include "cuda/strip.cuh"
#include "ops/ridges/edges.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// The first and the last of the pixels that are `measured`.
struct Ends {
  int left;
  int top;
  int right;
  int bottom;
};

template <int Side, class Value>
__global__ __launch_bounds__(32 *
                             PixelForest::warps) void edges_of_strips(const __grid_constant__ Strips frame,
                                                                      const __grid_constant__ RidgeRules<Value> rules,
                                                                      const __grid_constant__ PixelForest pixels,
                                                                      Ends ends, Type src) {
  constexpr int rows = PixelForest::warp_rows;
  __shared__ TileRow tile[PixelForest::tile_height];
  const int x = pixels.left() + static_cast<int>(threadIdx.x);
  const int first = static_cast<int>(threadIdx.y) * rows;
  const int y = PixelForest::top() + first;
  wait_and_make_way();

  float own[rows + Side + 1][1];
  dispatch_tuned(src, [&]<class T>() { Strip<rows>(frame, x, y, 0).template load<T>(own); });
  float samples[rows + Side + 1][Side];
#pragma unroll
  for (int n = 0; n < (rows + Side + 1) * Side; ++n) {
    const float sample = own[n / Side][0];
    samples[n / Side][n % Side] = n % Side == 0 ? sample : __shfl_down_sync(whole_warp, sample, n % Side);
  }

  // These are for the column to the left of the outputs.
  const auto beyond = [&](Value nearest) { return rules.replicates() ? nearest : 0; };
  Value strengths[rows + 2][3];
  std::uint32_t directions = 0;
#pragma unroll
  for (int k = 0; k < rows + 2; ++k) {
    const Slope<Value> slope =
        rules.template slope<Side>([&](int i, int j) { return Value{samples[k + Side / 2 + j][Side / 2 + i]}; });
    strengths[k][0] = rules.strength(slope);
    if (k >= 1 && k <= rows) directions |= rules.template direction<std::uint32_t>(slope) << 2 * k;
  }
  if (y == ends.top) strengths[0][0] = beyond(strengths[1][0]);
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    if (y + k == ends.bottom) strengths[k + 2][0] = beyond(strengths[k + 1][0]);
  }

  directions = __shfl_down_sync(whole_warp, directions, 1);
#pragma unroll
  for (auto& [left, middle, right] : strengths) {
    middle = __shfl_down_sync(whole_warp, left, 1);
    right = __shfl_down_sync(whole_warp, left, 2);
    if (x == ends.left) left = beyond(middle);
    if (x == ends.right) right = beyond(middle);
  }
  const std::uint32_t inside =
      __ballot_sync(whole_warp, threadIdx.x < strips::narrow_width(Side + 2) && x < pixels.width);
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    const int grade =
        rules.grade_along(directions >> 2 * (k + 1) & 3, [&](int i, int j) { return strengths[k + 1 + j][1 + i]; });
    const TileRow row{__ballot_sync(whole_warp, grade != Ridges::none) & (y + k < pixels.height ? inside : 0),
                      __ballot_sync(whole_warp, grade == Ridges::strong)};
    if (threadIdx.x == 0) tile[first + k] = row;
  }
  __syncthreads();
  solve_tile(pixels, tile[threadIdx.x]);
}

Fit fit_strips(const Edges& job, const Call& call) {
  const Stencil& stencil = job.ridges.stencil;
  if (stencil.src.channels != 1 || !Strips::can_read(stencil, 1)) return Fit::unable;
  return PixelForest::fit(stencil.dst.size, stencil.dst.batch, call);
}

template <class Value>
void start(const Edges& job, Call& call) {
  const Ridges& ridges = job.ridges;
  const View& dst = ridges.stencil.dst;
  const auto near = [](std::int64_t place) { return static_cast<int>(std::clamp<std::int64_t>(place, -1, INT32_MAX)); };
  const auto [x, y, width, height] = ridges.measured;
  const PixelForest pixels(dst, strips::narrow_width(ridges.side() + 2), true, call);
  launch(call, ridges.side() == 3 ? edges_of_strips<3, Value> : edges_of_strips<5, Value>, pixels.tiles(dst),
         Strips(ridges.stencil), RidgeRules<Value>(ridges), pixels,
         Ends{near(x), near(y), near(x + width - 1), near(y + height - 1)}, ridges.stencil.src.type);
  pixels.finish(call, dst, job.colour);
}

bool edges_in_strips(const Edges& job, Call& call) {
  (job.ridges.computes_in_floats() ? start<float> : start<double>)(job, call);
  return true;
}

}  // namespace
}  // namespace gpu

template <>
Methods<Edges> cuda_methods() {
  static constexpr Method<Edges> methods[] = {{"strips", gpu::fit_strips, gpu::edges_in_strips}};
  return methods;
}

}  // namespace tamis::detail
