// A large box on an integer image in one launch. Integers can be subtracted exactly, so a block walks down a wide band
// and keeps its outputs' sums. Each step takes the rows that enter the window less those that leave it, and adds their
// sums along the row, which are differences of prefix sums. Limited by load and store instructions.
#include <cub/block/block_scan.cuh>

#include "cuda/strip.cuh"
#include "ops/box/cuda/mean.cuh"
#include "ops/box/cuda/methods.hpp"
#include "ops/box/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = running_threads;
constexpr int resident_blocks = running_blocks;
constexpr int rows = running_rows;
constexpr int columns = running_columns;
constexpr int span = threads * columns;
/// An int holds the sum of this many rows of the widest window.
constexpr int max_piled_rows = INT32_MAX / (max_running_width * UINT16_MAX);

using Step = int[rows][columns];

/// Replaces each value by the sum of `width` from it on. That is garbage for the last `width` of a row.
__device__ void sum_along_rows(Step& values, int width) {
  using Scan = cub::BlockScan<std::uint32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan;
  alignas(16) __shared__ std::uint32_t prefixes[rows * span + max_running_width];
  std::uint32_t* mine = prefixes + threadIdx.x;
  const auto for_each_value = [&](auto visit) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < rows * columns; ++i) visit(values[i / columns][i % columns], mine + i * threads);
  };

  // One scan runs through all rows. It wraps around, which differences do not notice.
  for_each_value([](int value, std::uint32_t* place) { *place = value; });
  __syncthreads();
  std::uint32_t stretch[rows * columns];
  load_words<rows * columns>(stretch, prefixes + threadIdx.x * rows * columns);
  Scan(scan).ExclusiveSum(stretch, stretch);
  store_words<rows * columns>(prefixes + threadIdx.x * rows * columns, stretch);
  for_each_value([&](int& value, const std::uint32_t* place) { value = static_cast<int>(place[width] - place[0]); });
}

/// `Sum` is an int, or a double if that is too short.
template <class T, class Sum>
__global__ __launch_bounds__(threads, resident_blocks) void sum_running(const __grid_constant__ Strips frame,
                                                                        const __grid_constant__ Quantiser quantiser,
                                                                        int band_width, int band_height) {
  const int across = small_quotient(static_cast<int>(blockIdx.x), frame.written);
  const int channel = static_cast<int>(blockIdx.x) - across * frame.written;
  const int left = across * band_width;
  const int x = left + static_cast<int>(threadIdx.x);
  const int top = min(static_cast<int>(blockIdx.y) * band_height, frame.height - band_height);
  const auto load = [&](auto& values, int y) { Strip<rows>(frame, x, y, channel).load<T>(values, threads); };

  // The sums start as those of the row above the band.
  Sum sums[columns] = {};
#pragma unroll 1
  for (int done = 0; done < frame.window_height;) {
    Step piles = {};
#pragma unroll 1
    for (const int end = min(done + rows * max_piled_rows, frame.window_height); done < end; done += 2 * rows) {
      int samples[2 * rows][columns];
      load(samples, top - 1 + done);
#pragma unroll
      for (int i = 0; i < 2 * rows * columns; ++i) {
        if (done + i / columns < end) piles[i / columns % rows][i % columns] += samples[i / columns][i % columns];
      }
    }
    sum_along_rows(piles, frame.window_width);
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      for (const int* pile : piles) sums[i] += pile[i];
    }
  }

#pragma unroll 1
  for (int y = top; y < top + band_height; y += rows) {
    Step changes;
    Step leaving;
    load(changes, y - 1 + frame.window_height);
    load(leaving, y - 1);
#pragma unroll
    for (int i = 0; i < rows * columns; ++i) changes[i / columns][i % columns] -= leaving[i / columns][i % columns];
    sum_along_rows(changes, frame.window_width);
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      if (x + i * threads >= min(left + band_width, frame.width)) break;
      Sum results[rows];
#pragma unroll
      for (int j = 0; j < rows; ++j) results[j] = sums[i] += changes[j][i];
      quantiser.store(results, Strip<rows>(frame, x + i * threads, y, channel).outputs());
    }
  }
}

}  // namespace

bool box_running(const BoxSum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const auto [width, height] = stencil.dst.size;
  const std::int64_t across = ceil_div(width, (span - stencil.window.width) / 32 * 32);
  const std::int64_t band_width = round_up(ceil_div(width, across), 32);
  // Each band has a window's height to sum before it starts, so there are no more than the card runs at once.
  const std::int64_t down = std::max<std::int64_t>(
      resident_blocks * call.card().multiprocessors / (across * stencil.channels * stencil.dst.batch), 1);
  const std::int64_t band_height = std::min(round_up(ceil_div(height, down), rows), height / rows * rows);
  const dim3 blocks(across * stencil.channels, ceil_div(height, band_height), stencil.dst.batch);

  const auto kernel = dispatch_among<std::uint8_t, std::uint16_t, std::int16_t>(
      stencil.src.type, [&]<class T>() { return int_holds(job) ? sum_running<T, int> : sum_running<T, double>; });
  launch(call, kernel, {blocks, threads}, Strips(stencil), quantiser_for(job), static_cast<int>(band_width),
         static_cast<int>(band_height));
  return true;
}

}  // namespace tamis::detail::gpu
