// Each word of 32 bits in a sample has a sum to itself, in a double, and those are joined in 128 bits. Weights that are
// too large for that are taken a few bits at a time. Limited by the multiply-adds, and a small window by the division.
#include "cuda/long_sums.hpp"

#include <bit>

#include "core/long_divider.hpp"
#include "cuda/cells.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/slices.cuh"
#include "cuda/warp.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int rows = 8;  ///< A thread's outputs, in one column.

/// Doubles hold the sums of words under weights whose magnitudes add up to 2^this.
constexpr int magnitude_bits = 21;

/// Some bits of each weight. Only the highest digit has a sign.
struct Digit {
  [[nodiscard]] __device__ double of(int weight) const {
    return __hiloint2double(0x4330'0000, static_cast<int>((weight >> shift & mask) ^ top_bit<int>)) - (0x1p52 + 0x1p31);
  }

  int shift;
  int mask = -1;
};

/// Adds the windows from `corner` down to `totals`. `weights` are those of one slice, column by column.
///
/// A word is taken as it is for the low half of a double, which makes it a multiple of the least subnormal. So are the
/// sums, whose bits are then whole numbers again. A signed word is first made 2^31 higher.
template <int Words>
__device__ void add_windows(const Tiling& tiling, const std::byte* corner, const int* weights, Digit digit,
                            Int128 (&totals)[rows]) {
  const std::uint32_t raise = tiling.src.type == Type::i32 || tiling.src.type == Type::i64 ? top_bit<int> : 0;
  double sums[rows][Words] = {};
  int total_weight = 0;
#pragma unroll 1
  for (int i = 0; i < tiling.window_width; ++i, corner += 4 * Words) {
    double ring[rows][Words];
    const auto load = [&](double* to, int j) {
      const auto* words = reinterpret_cast<const std::uint32_t*>(corner + j * tiling.in.pitch);
#pragma unroll
      for (int w = 0; w < Words; ++w)
        to[w] = __hiloint2double(0, static_cast<int>(words[w] ^ (w == Words - 1 ? raise : 0)));
    };
#pragma unroll
    for (int j = 0; j < rows - 1; ++j) load(ring[j], j);
#pragma unroll 1
    for (int first = 0; first < tiling.window_height; first += rows) {
#pragma unroll
      for (int k = 0; k < rows && first + k < tiling.window_height; ++k, ++weights) {
        load(ring[(k + rows - 1) % rows], first + k + rows - 1);
        const double weight = digit.of(*weights);
        total_weight += *weights >> digit.shift & digit.mask;
#pragma unroll
        for (int n = 0; n < rows * Words; ++n) {
          double& sum = sums[n / Words][n % Words];
          sum = fma(weight, ring[(k + n / Words) % rows][n % Words], sum);
        }
      }
    }
  }
#pragma unroll
  for (int n = 0; n < rows * Words; ++n) {
    const int w = n % Words;
    const auto bits = bits_as<std::int64_t>(sums[n / Words][w]);
    const std::int64_t sum = bits < 0 ? -(bits & INT64_MAX) : bits;
    totals[n / Words] += Int128{sum - (w == Words - 1 ? std::int64_t{total_weight} * raise : 0)} << 32 * w;
  }
}

/// Returns the shift of the weights' highest digit. Each warp reads them all for that, and writes its share to `table`.
__device__ int list_weights(const Tiling& tiling, const Cells& weights, int slices, int* table, int digit_bits) {
  const int warps = static_cast<int>(blockDim.x * blockDim.y / 32);
  const int warp = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) / 32);
  std::int64_t magnitude = 0;
#pragma unroll 1
  for (int cell = static_cast<int>(threadIdx.x % 32), turn = 0; cell < weights.count(); cell += 32) {
    const int column = small_quotient(cell, tiling.window_height);
    const int k = small_quotient(column, weights.width);
    const int weight =
        weights.at<std::int32_t>(column - k * weights.width, (cell - column * tiling.window_height) * slices + k);
    if (turn == warp) table[cell] = weight;
    turn = turn + 1 < warps ? turn + 1 : 0;
    magnitude += llabs(weight);
  }
  magnitude = sum_in_warp(magnitude);
  int shift = 0;
  while ((magnitude >> shift) + weights.count() > 1 << magnitude_bits) shift += digit_bits;
  return shift;
}

template <int Words>
__global__ __launch_bounds__(threads, 2) void sum_words(const __grid_constant__ Tiling tiling,
                                                        const __grid_constant__ WindowSlices slices,
                                                        const __grid_constant__ Stencil stencil,
                                                        const __grid_constant__ CellParameter weights, int digit_bits,
                                                        LongDivider divider) {
  const int top_shift = list_weights(tiling, weights.get(), slices.count(), shared_at<int>(0), digit_bits);
  const Tile tile(tiling);
  const Patch patch = tile.outputs();
  const int channel = patch.channel + static_cast<int>(threadIdx.y);
  // The totals stay in registers, so a tile with more of them than threads is loaded more than once.
#pragma unroll 1
  for (int first = 0; first < patch.columns * ceil_div(patch.rows, rows); first += static_cast<int>(blockDim.x)) {
    const int task = first + static_cast<int>(threadIdx.x);
    const int down = small_quotient(task, patch.columns);
    const int x = task - down * patch.columns;
    const int end = channel < stencil.channels ? min(rows * (down + 1), patch.rows) : 0;
    Int128 totals[rows] = {};
#pragma unroll 1
    for (Digit digit{top_shift}; digit.shift >= 0; digit = {digit.shift - digit_bits, (1 << digit_bits) - 1}) {
      for (Int128& total : totals) total <<= digit_bits;
      slices.for_each(tiling, tile, [&](int k, const Tile& slice) {
        __syncthreads();
        slice.load<4 * Words>();
        if (rows * down >= end) return;
        add_windows<Words>(tiling, my_plane(tiling.in) + rows * down * tiling.in.pitch + 4 * Words * x,
                           shared_at<int>(0) + k * tiling.window_width * tiling.window_height, digit, totals);
      });
    }
#pragma unroll 1
    for (int y = rows * down; y < end; ++y) {
      write_output(stencil, {patch.x + x, patch.y + y, patch.item, channel},
                   [&](void* out) { divider.store(stencil.result, out, totals[0], stencil.rounding); });
#pragma unroll
      for (int j = 1; j < rows; ++j) totals[j - 1] = totals[j];
    }
  }
}

}  // namespace

bool sum_in_longs(const Stencil& stencil, const Cells& weights, std::int64_t divisor, Call& call) {
  const int bytes = size_of(stencil.src.type);
  Stencil loaded = stencil;  // Threads store for themselves.
  loaded.window.height /= row_step(stencil);
  loaded.write_to(stencil.dst);
  loaded.channels = stencil.channels;
  const TileShape shape{{64, 32, threads}, 32, rows, threads};
  auto tiling = plan_tiles(loaded, Lanes::as_stored(loaded), call.card(), shape, [&](Tiling& t) {
    t.take_bytes(weights.count() * sizeof(int));
    t.in = t.take((t.width + t.window_width - 1) * bytes, t.height + t.window_height - 1);
  });
  if (!tiling) return false;
  const int digit_bits = magnitude_bits - 1 - static_cast<int>(std::bit_width<unsigned>(weights.count()));
  const WindowSlices slices(stencil);
  launch_tiles(call, bytes == 4 ? sum_words<1> : sum_words<2>, *tiling, slices, stencil, {call, weights}, digit_bits,
               LongDivider(divisor));
  return true;
}

}  // namespace tamis::detail::gpu
