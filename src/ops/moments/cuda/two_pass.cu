// Large windows: sums down the columns, as doubles in scratch, and then along the rows. A few threads share a block of
// neighbouring windows. Each of those is its own end of the block's cells, the cells that they all cover, and its own
// start of the cells that follow, so nothing is subtracted. Limited by the latency of loads.
#include <bit>

#include "core/chain.hpp"
#include "cuda/processor.cuh"
#include "ops/moments/cuda/images.cuh"
#include "ops/moments/cuda/methods.hpp"
#include "ops/moments/cuda/runs.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;

/// Windows along a line, in blocks that are no longer than one. Each of a block's `parts` is a thread's `Run`.
template <int Run, int MostParts>
struct Blocks {
  static constexpr int run = Run;
  static constexpr int most_length = Run * MostParts;

  Blocks(std::int64_t outputs, std::int64_t window)
      : outputs(outputs),
        window(static_cast<int>(window)),
        length(static_cast<int>(std::bit_floor<std::uint64_t>(std::min<std::int64_t>(window, most_length)))),
        parts(ceil_div(length, Run)) {}

  [[nodiscard]] std::int64_t count() const { return ceil_div(outputs, length); }

  /// How many of a block's windows exist from its `first` on, but no more than a run.
  [[nodiscard]] __device__ int run_from(std::int64_t start, int first) const {
    return max(min(static_cast<int>(min(outputs - start, std::int64_t{length})) - first, Run), 0);
  }

  /// Sums one part of the block at `start`, which exists. `load(first, count, terms)` gives so many of its cells, and
  /// then zeros. `middle` is this thread's share of those from `length` to `window`. `exchange(a, b)` adds up the `a`
  /// of the later parts and the `b` of the earlier.
  template <class Terms, class Load, class Exchange>
  __device__ void sum(std::int64_t start, int part, Terms middle, Load load, Exchange exchange,
                      Terms (&sums)[Run]) const {
    const int first = part * Run;
    load(first, min(length, Run), sums);
#pragma unroll
    for (int n = Run - 2; n >= 0; --n) add(sums[n], sums[n + 1]);
    Terms after[Run];
    load(window + first, run_from(start, first + 1), after);
#pragma unroll
    for (int n = 1; n < Run; ++n) add(sums[n], after[n - 1]), add(after[n], after[n - 1]);
    Terms for_earlier = sums[0];
    add(middle, exchange(add(for_earlier, middle), add(after[Run - 1], middle)));
#pragma unroll
    for (Terms& own : sums) add(own, middle);
  }

  std::int64_t outputs;
  int window;
  int length;
  int parts;
};

using BlocksDown = Blocks<8, 8>;
using BlocksAcross = Blocks<4, 32>;

/// `room` has a row for each of dst's, in which the columns' sums lie channel by channel and term by term.
template <int Terms>
__device__ double* column_sums(const View& room, const Place& place) {
  return row_of<double>(room, place.y, place.item) + place.channel * Terms * room.size.width + place.x;
}

/// The lattice counts a block of threads' columns, and then channels, blocks of windows and images.
template <class Formula>
__global__ __launch_bounds__(threads) void sum_down(const __grid_constant__ MomentImages job,
                                                    const __grid_constant__ Places places, BlocksDown blocks,
                                                    View room) {
  using Terms = std::array<double, Formula::terms>;
  constexpr int run = BlocksDown::run;
  __shared__ Terms shares[2][threads];
  const auto part = static_cast<int>(threadIdx.y);
  const auto exchange = [&](const Terms& for_earlier, const Terms& for_later) {
    __syncthreads();
    shares[0][part * blockDim.x + threadIdx.x] = for_earlier;
    shares[1][part * blockDim.x + threadIdx.x] = for_later;
    __syncthreads();
    Terms total{};
    for (int other = 0; other < blocks.parts; ++other) {
      if (other != part) add(total, shares[other < part][other * blockDim.x + threadIdx.x]);
    }
    return total;
  };
  for (std::int64_t index = blockIdx.x; index < places.count(); index += gridDim.x) {
    const Voxel task = places.voxel(index);
    const std::int64_t x = task.x * blockDim.x + threadIdx.x;
    const Place top{min(x, room.size.width - 1), task.z * blocks.length, task.item, static_cast<int>(task.y)};
    const Point origin = job.stencil.origin;
    const auto columns = columns_at<Formula>(job, {top.x + origin.x, top.y + origin.y, top.item, top.channel});
    const auto load = [&](int first, int count, Terms* terms) {
      double samples[Formula::inputs][run];
#pragma unroll
      for (int i = 0; i < Formula::inputs; ++i) columns[i].load(first, count, samples[i]);
#pragma unroll
      for (int n = 0; n < run; ++n)
        terms[n] = n < count ? terms_of<Formula>(job, samples[0][n], samples[Formula::inputs - 1][n]) : Terms{};
    };
    Terms sums[run];
    Terms middle{};
#pragma unroll 1
    for (int first = blocks.length + part * run; first < blocks.window; first += blocks.parts * run) {
      load(first, min(blocks.window - first, run), sums);
#pragma unroll
      for (const Terms& terms : sums) add(middle, terms);
    }
    blocks.sum(top.y, part, middle, load, exchange, sums);
    const int rows = x == top.x ? blocks.run_from(top.y, part * run) : 0;
#pragma unroll
    for (int n = 0; n < run && n < rows; ++n) {
      double* to = column_sums<Formula::terms>(room, {x, top.y + part * run + n, top.item, top.channel});
#pragma unroll
      for (int k = 0; k < Formula::terms; ++k) to[k * room.size.width] = sums[n][k];
    }
  }
}

/// The lattice counts the parts of a row's blocks, in whole warps, and then channels, rows and images.
template <class Formula>
struct SumAcross {
  using Terms = std::array<double, Formula::terms>;
  static constexpr int run = BlocksAcross::run;

  __device__ void operator()(Voxel task, std::int64_t /*index*/) const {
    const int part = static_cast<int>(task.x) & (blocks.parts - 1);
    const std::int64_t wanted = (task.x - part) * min(blocks.length, run);
    const std::int64_t start = wanted < blocks.outputs ? wanted : 0;  // Spare lanes take part in the shuffles.
    const double* columns = column_sums<Formula::terms>(room, {start, task.z, task.item, static_cast<int>(task.y)});
    const auto terms_at = [&](int i) {
      Terms terms;
#pragma unroll
      for (int k = 0; k < Formula::terms; ++k) terms[k] = __ldg(columns + k * room.size.width + i);
      return terms;
    };
    const auto load = [&](int first, int count, Terms* terms) {
#pragma unroll
      for (int n = 0; n < run; ++n) terms[n] = n < count ? terms_at(first + n) : Terms{};
    };
    Terms middle{};
#pragma unroll 4
    for (int i = blocks.length + part; i < blocks.window; i += blocks.parts) add(middle, terms_at(i));
    Terms sums[run];
    blocks.sum(start, part, middle, load, [&](Terms a, Terms b) { return exchange(part, a, b); }, sums);

    const int count = start == wanted ? blocks.run_from(start, part * run) : 0;
    if (count == 0) return;
    const Place first{start + part * run, task.z, task.item, static_cast<int>(task.y)};
    finish_moments<1, double>(job, formula, first, 1, count, [&](int k, int /*row*/) {
      return Four<double>{{sums[0][k], sums[1][k], sums[2][k], sums[3][k]}};
    });
  }

  /// By halves: at each step, a lane trades with one in the other half of its group.
  __device__ Terms exchange(int part, Terms for_earlier, Terms for_later) const {
    Terms total{};
#pragma unroll 1
    for (int half = 1; half < blocks.parts; half *= 2) {
#pragma unroll
      for (int k = 0; k < Formula::terms; ++k) {
        const double a = __shfl_xor_sync(whole_warp, for_earlier[k], half);
        const double b = __shfl_xor_sync(whole_warp, for_later[k], half);
        total[k] += (part & half) == 0 ? a : b;
        for_earlier[k] += a;
        for_later[k] += b;
      }
    }
    return total;
  }

  MomentImages job;
  Formula formula;
  BlocksAcross blocks;
  View room;
};

template <class Formula>
void sum_band(const MomentImages& job, const Formula& formula, const View& room, Call& call) {
  const Stencil& stencil = job.stencil;
  const View& dst = stencil.dst;
  const BlocksDown down(dst.size.height, stencil.window.height);
  const int columns = threads / down.parts;
  const Lattice tasks{ceil_div(room.size.width, columns), stencil.channels, down.count(), dst.batch};
  const Grid grid{grid_over(call, tasks.count(), 1).blocks, dim3(columns, down.parts)};
  launch(call, sum_down<Formula>, grid, job, Places(tasks), down, room);

  const BlocksAcross across(dst.size.width, stencil.window.width);
  const Lattice runs{round_up(across.count() * across.parts, 32), stencil.channels, dst.size.height, dst.batch};
  Processor(call).each(runs, SumAcross<Formula>{job, formula, across, room});
}

}  // namespace

bool moments_in_two_passes(const Moments& job, Call& call) {
  const auto layout_for = [&](Size size) {
    const Size columns{size.width + job.stencil.window.width - 1, size.height};
    return packed_like({nullptr, Type::f64, columns, job.stencil.channels * job.terms()}, nullptr);
  };
  const auto sum = [&](const Band& band, const View& room) {
    std::visit([&](const auto& formula) { sum_band(job.in(band), formula, room, call); }, job.formula);
  };
  for_each_band(call, job.stencil, 0.9, layout_for, sum, BlocksDown::most_length);
  return true;
}

}  // namespace tamis::detail::gpu
