// Large kernels on floats, on the f16 tensor cores of banded.cuh.
//
// A tile's samples, and the weights, are scaled by a power of two and split into a high and a low f16, which together
// have 22 bits (Ootomo and Yokota). Three of the four products count. The two small ones are added first, so that only
// the last loses anything to the cores' truncation. A tile whose magnitudes an f16 cannot span, or that has a NaN or an
// Inf, goes tap by tap. Limited by the tensor cores.
#include <cuda_fp16.h>

#include "cuda/warp.cuh"
#include "ops/correlate/cuda/banded.cuh"
#include "ops/correlate/cuda/direct.cuh"
#include "ops/correlate/cuda/methods.hpp"
#include "ops/correlate/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr float low_scale = 0x1p11F;

/// The matrices that cover a kernel row, and the columns of the tile that they read.
constexpr int spans_of(int window_width) { return ceil_div(window_width + 15, 16); }
constexpr int columns_of(int window_width) { return warp_width + 16 * (spans_of(window_width) - 1); }

/// A matrix's rows are shifts of each other, so it is kept as the two weights from each even offset into the kernel row
/// on, zero-padded, beside the two from the offset before. A lane's part of a matrix is then two such pairs.
constexpr int pairs_before = 7;
constexpr int pairs_per_row(int window_width) { return 8 * spans_of(window_width) + 8; }

/// Of some floats' bits.
struct Magnitudes {
  std::uint32_t greatest = 0;
  std::uint32_t least = 0;  ///< Negated, so that 0 does not count.

  __device__ void add(float value) {
    const std::uint32_t bits = __float_as_uint(value) << 1;
    greatest = max(greatest, bits), least = max(least, -bits);
  }
  /// By whole warps.
  __device__ void add_to(Magnitudes& all) const {
    const Magnitudes of_warp{greatest_in_warp(greatest), greatest_in_warp(least)};
    if (threadIdx.x % 32 == 0) atomicMax(&all.greatest, of_warp.greatest), atomicMax(&all.least, of_warp.least);
  }

  [[nodiscard]] __device__ int exponent() const { return greatest == 0 ? 0 : static_cast<int>(greatest >> 24) - 127; }
  [[nodiscard]] __device__ bool fit() const { return abs(exponent()) <= 60 && (greatest >> 24) - (-least >> 24) <= 28; }
  /// What takes the greatest to the top of an f16's range, and back.
  [[nodiscard]] __device__ float scale() const { return __int_as_float((127 + 14 - exponent()) << 23); }
  [[nodiscard]] __device__ float unscale() const { return __int_as_float((127 - 14 + exponent()) << 23); }
};

struct Memory {
  Magnitudes samples;
  Magnitudes weights;
};

/// The high parts of two scaled floats, and their low parts.
__device__ uint2 split(float a, float b) {
  const __half2 high = __floats2half2_rn(a, b);
  const __half2 low = __floats2half2_rn((a - __low2float(high)) * low_scale, (b - __high2float(high)) * low_scale);
  return {bits_as<std::uint32_t, __half2_raw>(high), bits_as<std::uint32_t, __half2_raw>(low)};
}

/// Calls `visit(four, x)` for each four neighbours that the matrices read.
template <class Visit>
__device__ void for_each_four(const Tile& tile, const Tiling& tiling, Visit visit) {
  const int across = columns_of(tiling.window_width) / 4;
  const int step = small_quotient(static_cast<int>(blockDim.x), across);
  int y = small_quotient(static_cast<int>(threadIdx.x), across);
  if (y >= step) return;
  const int x = 4 * (static_cast<int>(threadIdx.x) - y * across);
  std::byte* place = my_plane(tiling.in) + y * tiling.in.pitch + x * sizeof(float);
#pragma unroll 2
  for (const int rows = tile.inputs().rows; y < rows; y += step, place += step * tiling.in.pitch)
    visit(*reinterpret_cast<float4*>(place), x);
}

/// It also clears what lies beyond the inputs, which meets weights of 0 but may be a NaN.
__device__ Magnitudes measure_samples(const Tile& tile, const Tiling& tiling) {
  Magnitudes magnitudes;
  for_each_four(tile, tiling, [&, columns = tile.inputs().columns](float4& place, int x) {
    float4 four = place;
    if (const int left = columns - x; left < 4)
      place = four = {left > 0 ? four.x : 0, left > 1 ? four.y : 0, left > 2 ? four.z : 0, 0};
    for (const float sample : {four.x, four.y, four.z, four.w}) magnitudes.add(sample);
  });
  return magnitudes;
}

/// Where the high or low parts of the four samples from `x` on are. They change places now and then, so that a warp
/// reads from all banks.
__device__ int offset_of_parts(int x, bool low) { return 4 * x + 8 * (x / 32 % 2 != low); }

__device__ void split_samples(const Tile& tile, const Tiling& tiling, float scale) {
  for_each_four(tile, tiling, [&](float4& place, int x) {
    const float4 four = place;
    const uint2 left = split(four.x * scale, four.y * scale);
    const uint2 right = split(four.z * scale, four.w * scale);
    std::byte* row = reinterpret_cast<std::byte*>(&place) - 4 * x;
    *reinterpret_cast<uint2*>(row + offset_of_parts(x, false)) = {left.x, right.x};
    *reinterpret_cast<uint2*>(row + offset_of_parts(x, true)) = {left.y, right.y};
  });
}

/// By part, kernel row and offset.
__device__ void split_weights(const Tiling& tiling, const float* weights, float scale, uint2* pairs) {
  const int across = pairs_per_row(tiling.window_width);
  if (threadIdx.y != 0) return;
  for_each_task(across, tiling.window_height, [&](int pair, int y) {
    const auto at = [&](int i) {
      const int x = 2 * (pair - pairs_before) + i;
      return x >= 0 && x < tiling.window_width ? weights[y * round_up(tiling.window_width, 4) + x] * scale : 0;
    };
    const uint2 even = split(at(0), at(1));
    const uint2 odd = split(at(-1), at(0));
    pairs[y * across + pair] = {even.x, odd.x};
    pairs[(tiling.window_height + y) * across + pair] = {even.y, odd.y};
  });
}

__device__ void add_products(float (&sums)[4 * warp_height], const Tiling& tiling, const std::byte* corner,
                             const uint2* all_pairs) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int across = pairs_per_row(tiling.window_width);
  enum Product { low_weights, low_samples, both_high };
#pragma unroll 1
  for (int product = low_weights; product <= both_high; ++product) {
    if (product == both_high) {
#pragma unroll
      for (float& sum : sums) sum /= low_scale;
    }
#pragma unroll 1
    for (int span = 0; span < spans_of(tiling.window_width); ++span) {
      const std::byte* in = corner + offset_of_parts(16 * span + 4 * lane, product == low_samples);
      const uint2* pairs = all_pairs + (product == low_weights ? tiling.window_height * across : 0) + 8 * span +
                           pairs_before + lane % 4 * 2 - lane / 4;
      add_banded_rows(
          sums, tiling.window_height,
          [&] { return *reinterpret_cast<const uint2*>(std::exchange(in, in + tiling.in.pitch)); },
          [&] {
            const uint2* own = std::exchange(pairs, pairs + across);
            return uint4{own[0].x, own[0].y, own[1].x, own[1].y};
          });
    }
  }
}

__global__ __launch_bounds__(roomy_threads, 2) void correlate_split(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ TileWeights weights) {
  if (is_closed(tiling.gate)) return;
  Memory& memory = *shared_at<Memory>(0);
  auto* pairs = shared_at<uint2>(sizeof(Memory));
  if (threadIdx.x == 0 && threadIdx.y == 0) memory = {};
  const Tile tile(tiling);
  if (!weights.load<float, float>(tile, tiling)) return;

  measure_samples(tile, tiling).add_to(memory.samples);
  Magnitudes of_weights;
  for_each_task(tiling.window_width, tiling.window_height,
                [&](int x, int y) { of_weights.add(weights.rows<float>()[y * round_up(tiling.window_width, 4) + x]); });
  of_weights.add_to(memory.weights);
  __syncthreads();

  if (memory.samples.fit() && memory.weights.fit()) {
    split_samples(tile, tiling, memory.samples.scale());
    split_weights(tiling, weights.rows<float>(), memory.weights.scale(), pairs);
    __syncthreads();
    for_each_task(32, ceil_div(tile.height(), warp_height), [&](int, int down) {
      float sums[4 * warp_height] = {};
      add_products(sums, tiling, my_plane(tiling.in) + down * warp_height * tiling.in.pitch, pairs);
#pragma unroll
      for (float& sum : sums) sum = sum * memory.samples.unscale() * memory.weights.unscale();
      weights.store(sums, banded_outputs(tiling, 0, down * warp_height));
    });
  } else {
    add_rows<float, float>(tile, tiling, weights);
  }
  Tile(tiling).store();
}

}  // namespace

bool split_floats_keep_the_bound(Size window) {
  // In units of 2^-24: the split loses 12, and the cores half of one for each tap and two for each mma.
  const std::int64_t loss = 14 + window.area() / 2 + 2 * window.height * spans_of(static_cast<int>(window.width));
  return window.width <= warp_width + 1 && loss <= window.area() + 2;
}

bool correlate_split_floats(const Correlation& job, Call& call, Gate gate) {
  const std::optional<Lanes> lanes = lanes_for(job);
  if (!lanes || lanes->in != Type::f32) return false;
  const TileSize size = for_card(correlate_tunings, call.card()).split_tile;
  std::optional<Tiling> tiling =
      plan_tiles(job.stencil, *lanes, call.card(), {size, warp_width, warp_height, roomy_threads}, [&](Tiling& t) {
        t.take_bytes(sizeof(Memory) + 2 * t.window_height * pairs_per_row(t.window_width) * sizeof(uint2));
        t.take_in_and_out(std::max(columns_of(t.window_width) - (t.width + t.window_width - 1), 3));
        t.take_bytes(TileWeights::bytes(job, t.lanes));
      });
  if (!tiling || 4 * tiling->threads < columns_of(tiling->window_width)) return false;
  tiling->gate = gate;
  launch_tiles(call, correlate_split, *tiling, TileWeights(call, job, *tiling));
  return true;
}

}  // namespace tamis::detail::gpu
