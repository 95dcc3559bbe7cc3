// Runs a median network of network.hpp over a tile. Each thread's 4x2 or 4x4 outputs share one.
#pragma once

#include <functional>

#include "ops/rank/cuda/words.cuh"

namespace tamis::detail::gpu {

/// A warp's threads are four words apart. So that they use different banks, a row of words is kept in four parts, by
/// column modulo 4.
inline constexpr int network_tile_width = 128;  // The widest that a row of words has room for.
inline constexpr int network_part_words = 36;
template <class Word>
inline constexpr int network_row_words = pitch_for(4 * network_part_words * sizeof(Word)) / sizeof(Word);

/// Double words need twice the registers, and so do the largest windows.
constexpr int network_threads(int lane_bytes, std::int64_t side) {
  return max_tile_threads / (lane_bytes == 8 || side > 11 ? 2 : 1);
}

template <class Lane, int Side, int Slices, int Height>
struct NetworkOps : WordOps<Lane> {
  using Word = WordOf<Lane>;
  const Word* corners[Slices];
  Word results[Height][4];

  [[nodiscard]] __device__ Word load(int x, int row) const { return at(corners[row % Slices], x, row / Slices); }
  __device__ void store(int x, int y, Word low, Word high) {
    results[y][x] = Side % 2 == 1 ? low : this->mean(low, high);
  }

  /// Gives a NaN to each result whose window has its key.
  __device__ void spread_nans() {
#pragma unroll 1
    for (int row = 0; row < Height + Side - 1; ++row) {
      unsigned nans = 0;
#pragma unroll
      for (int x = 0; x < 4 + Side - 1; ++x) {
#pragma unroll
        for (const Word* corner : corners) nans |= (this->is_nan_key(at(corner, x, row)) ? 1U : 0U) << x;
      }
#pragma unroll
      for (int i = 0; i < 4 * Height; ++i) {
        if (row >= i / 4 && row < i / 4 + Side && (nans >> i % 4) % (1U << Side) != 0) results[i / 4][i % 4] = 0;
      }
    }
  }

  static __device__ Word at(const Word* corner, int x, int y) {
    return corner[y * network_row_words<Word> + x % 4 * network_part_words + x / 4];
  }
};

/// Loads the tile into `staged`, as `recode` changes each word, and says whether it has a NaN that a network would not
/// spread.
template <class Lane, class Recode = std::identity>
__device__ bool stage_words(const Tile& tile, const Tiling& tiling, const WordOps<Lane>& word_ops, const Planes& staged,
                            Recode recode = {}) {
  using Word = WordOf<Lane>;
  auto* words = reinterpret_cast<Word*>(my_plane(staged));
  bool has_nan = false;
  word_ops.load(tile, tiling, [&](int group, int row, const Word* four) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Word word = recode(four[i]);
      words[row * network_row_words<Word> + i * network_part_words + group] = word;
      has_nan |= word_ops.is_nan_key(word);
    }
  });
  return word_ops.has_float_keys() && __syncthreads_or(has_nan);
}

/// Fills the planes `out`. `staged(k)` has the words of the window's slice k, and `recode` changes each result.
template <class Network, int Side, int Slices, class Lane, class Staged, class Recode = std::identity>
__device__ void select_medians(const Tile& tile, const Tiling& tiling, const WordOps<Lane>& word_ops, bool has_nan,
                               Staged staged, Recode recode = {}) {
  static_assert(Network::tile_width == 4 && network_tile_width + Side - 1 <= 4 * network_part_words);
  using Word = WordOf<Lane>;
  const int rows = min(tile.height(), word_ops.rows_of(tiling));
  for_each_task(ceil_div(tile.width(), 4), ceil_div(rows, Network::tile_height), [&](int group, int task_row) {
    const int row = task_row * Network::tile_height;
    NetworkOps<Lane, Side, Slices, Network::tile_height> ops{word_ops, {}, {}};
#pragma unroll
    for (int k = 0; k < Slices; ++k)
      ops.corners[k] = reinterpret_cast<const Word*>(my_plane(staged(k))) + row * network_row_words<Word> + group;
    Network::run(ops);
    if (has_nan) ops.spread_nans();
#pragma unroll
    for (int y = 0; y < Network::tile_height; ++y) {
      for (Word& result : ops.results[y]) result = recode(result);
      word_ops.store(tiling, group, row + y, ops.results[y]);
    }
  });
}

}  // namespace tamis::detail::gpu
