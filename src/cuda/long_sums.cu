// Each word of 32 bits in a sample has a sum of 64 bits to itself, and those are joined in 128. Where even they could
// overflow, the weights are taken in two digits. Limited by the wide multiply-adds, and a small window by the division.
#include "cuda/long_sums.hpp"

#include "core/long_divider.hpp"
#include "cuda/cells.hpp"
#include "cuda/epilogue.cuh"
#include "cuda/float_tile.cuh"

namespace tamis::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int rows = 4;  ///< A thread's outputs, in one column.

/// A sample as signed words, which is what the instruction multiplies. An unsigned word is taken as 2^31 less.
template <int Words>
struct SignedWords {
  static __device__ SignedWords at(const std::byte* sample, bool is_signed) {
    SignedWords signed_words;
    load_words<Words>(signed_words.words, sample);
#pragma unroll
    for (int w = 0; w < Words; ++w) signed_words.words[w] ^= loss(w, is_signed);
    return signed_words;
  }
  static __device__ std::uint32_t loss(int word, bool is_signed) {
    return is_signed && word == Words - 1 ? 0 : top_bit<int>;
  }

  std::uint32_t words[Words];
};

/// Adds the windows from `corner` down to `totals`. The magnitudes of `weights` add up to less than 2^32.
template <int Words>
__device__ void add_windows(const Tiling& tiling, const std::byte* corner, const int* weights, Int128 (&totals)[rows]) {
  const bool is_signed = tiling.src.type == Type::i32 || tiling.src.type == Type::i64;
  std::int64_t sums[rows][Words] = {};
  std::int64_t total_weight = 0;
#pragma unroll 1
  for (int i = 0; i < tiling.window_width; ++i, corner += 4 * Words) {
    const auto sample = [&](int j) { return SignedWords<Words>::at(corner + j * tiling.in.pitch, is_signed); };
    SignedWords<Words> ring[rows];
#pragma unroll
    for (int j = 0; j < rows - 1; ++j) ring[j] = sample(j);
#pragma unroll 1
    for (int first = 0; first < tiling.window_height; first += rows) {
#pragma unroll
      for (int k = 0; k < rows && first + k < tiling.window_height; ++k) {
        ring[(k + rows - 1) % rows] = sample(first + k + rows - 1);
        const int weight = *weights++;
        total_weight += weight;
#pragma unroll
        for (int n = 0; n < rows * Words; ++n) {
          asm("mad.wide.s32 %0, %1, %2, %0;"
              : "+l"(sums[n / Words][n % Words])
              : "r"(weight), "r"(ring[(k + n / Words) % rows].words[n % Words]));
        }
      }
    }
  }
#pragma unroll
  for (int w = 0; w < Words; ++w) {
    const std::int64_t lost = total_weight * SignedWords<Words>::loss(w, is_signed);
#pragma unroll
    for (int j = 0; j < rows; ++j) totals[j] += (Int128{sums[j][w]} + lost) << 32 * w;
  }
}

/// Writes the weights to `table`, column by column. If they are too large, their high and then their low 16 bits come
/// in turn. Returns how many such digits they have.
__device__ int list_digits(const Cells& weights, int* table) {
  const auto for_each_weight = [&](auto visit) {
    for_each_joint_task(weights.height, weights.width,
                        [&](int j, int i) { visit(table[i * weights.height + j], weights.at<std::int32_t>(i, j)); });
  };
  bool are_large = false;
  for_each_weight([&](int& cell, std::int64_t weight) {
    cell = static_cast<int>(weight);
    are_large |= llabs(weight) * weights.count() > UINT32_MAX;
  });
  if (!__syncthreads_or(are_large)) return 1;
  for_each_weight([&](int& cell, int weight) { cell = weight >> 16, (&cell)[weights.count()] = weight & 0xffff; });
  return 2;
}

template <int Words>
__global__ __launch_bounds__(threads, 3) void sum_words(const __grid_constant__ Tiling tiling,
                                                        const __grid_constant__ Stencil stencil,
                                                        const __grid_constant__ CellParameter weights,
                                                        LongDivider divider) {
  const int digits = list_digits(weights.get(), shared_at<int>(0));
  const Tile tile(tiling);
  tile.load<4 * Words>();
  const Patch patch = tile.outputs();
  const int channel = patch.channel + static_cast<int>(threadIdx.y);
  for_each_task(patch.columns, channel < stencil.channels ? ceil_div(patch.rows, rows) : 0, [&](int x, int down) {
    Int128 totals[rows] = {};
#pragma unroll 1
    for (int digit = 0; digit < digits; ++digit) {
      for (Int128& total : totals) total <<= 16;
      add_windows<Words>(tiling, my_plane(tiling.in) + rows * down * tiling.in.pitch + 4 * Words * x,
                         shared_at<int>(0) + digit * tiling.window_width * tiling.window_height, totals);
    }
#pragma unroll 1
    for (int y = rows * down; y < min(rows * (down + 1), patch.rows); ++y) {
      write_output(stencil, {patch.x + x, patch.y + y, patch.item, channel},
                   [&](void* out) { divider.store(stencil.result, out, totals[0], stencil.rounding); });
#pragma unroll
      for (int j = 1; j < rows; ++j) totals[j - 1] = totals[j];
    }
  });
}

}  // namespace

bool sum_in_longs(const Stencil& stencil, const Cells& weights, std::int64_t divisor, Call& call) {
  const int bytes = size_of(stencil.src.type);
  Stencil loaded = stencil;  // Threads store for themselves.
  loaded.write_to(stencil.dst);
  loaded.channels = stencil.channels;
  const TileShape shape{{64, 32, threads}, 32, rows, threads};
  const auto tiling = plan_tiles(loaded, Lanes::as_stored(loaded), call.card(), shape, [&](Tiling& t) {
    t.take_bytes(2 * weights.count() * sizeof(int));
    t.in = t.take((t.width + t.window_width - 1) * bytes, t.height + t.window_height - 1);
  });
  if (!tiling) return false;
  launch_tiles(call, bytes == 4 ? sum_words<1> : sum_words<2>, *tiling, stencil, {call, weights}, LongDivider(divisor));
  return true;
}

}  // namespace tamis::detail::gpu
