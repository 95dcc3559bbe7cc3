// The median of a small square by a network that a thread's 4x2 or 4x4 outputs share; see network.hpp.
// Limited by the rate of minimum and maximum instructions from 5x5 on.
#include <array>
#include <utility>

#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/words.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// A warp's threads are four words apart. So that they use different banks, a row of words is kept in four parts, by
/// column modulo 4.
constexpr int network_tile_width = 128;  // The widest that a row of words has room for.
constexpr int network_part_words = 35;
template <class Word>
constexpr int network_row_words = pitch_for(4 * network_part_words * sizeof(Word)) / sizeof(Word);

/// Double words need twice the registers.
constexpr int network_threads(int lane_bytes) { return max_tile_threads / (lane_bytes == 8 ? 2 : 1); }

template <class Lane, int Side>
struct NetworkOps : WordOps<Lane> {
  using Word = WordOf<Lane>;
  const Word* corner;
  Word results[MedianNetwork<Side>::tile_height][4];

  [[nodiscard]] __device__ Word load(int x, int y) const {
    return corner[y * network_row_words<Word> + x % 4 * network_part_words + x / 4];
  }
  __device__ void store(int x, int y, Word low, Word high) {
    results[y][x] = Side % 2 == 1 ? low : this->mean(low, high);
  }

  /// Gives a NaN to each result whose window has its key.
  __device__ void spread_nans() {
    constexpr int height = MedianNetwork<Side>::tile_height;
#pragma unroll 1
    for (int row = 0; row < height + Side - 1; ++row) {
      unsigned nans = 0;
#pragma unroll
      for (int x = 0; x < 4 + Side - 1; ++x) nans |= (this->is_nan_key(load(x, row)) ? 1U : 0U) << x;
#pragma unroll
      for (int i = 0; i < 4 * height; ++i) {
        if (row >= i / 4 && row < i / 4 + Side && (nans >> i % 4) % (1U << Side) != 0) results[i / 4][i % 4] = 0;
      }
    }
  }
};

template <class Lane, int Side>
__global__ __launch_bounds__(network_threads(sizeof(Lane)),
                             Side <= 5 ? 2 : 1) void median_of_tile(const __grid_constant__ Tiling tiling,
                                                                    Planes staged, WordOps<Lane> word_ops) {
  using Network = MedianNetwork<Side>;
  static_assert(Network::tile_width == 4 && network_tile_width + Side - 1 <= 4 * network_part_words);
  using Word = WordOf<Lane>;
  constexpr int row_words = network_row_words<Word>;
  const Tile tile(tiling);
  auto* words = reinterpret_cast<Word*>(my_plane(staged));
  bool has_nan = false;
  word_ops.load(tile, tiling, [&](int group, int row, const Word* four) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      words[row * row_words + i * network_part_words + group] = four[i];
      has_nan |= word_ops.is_nan_key(four[i]);
    }
  });
  if constexpr (sizeof(Lane) == 8) has_nan = __syncthreads_or(has_nan);

  const int rows = min(tile.height(), word_ops.rows_of(tiling));
  for_each_task(ceil_div(tile.width(), 4), ceil_div(rows, Network::tile_height), [&](int group, int task_row) {
    const int row = task_row * Network::tile_height;
    NetworkOps<Lane, Side> ops{word_ops, words + row * row_words + group, {}};
    Network::run(ops);
    if (has_nan) ops.spread_nans();
#pragma unroll
    for (int y = 0; y < Network::tile_height; ++y) word_ops.store(tiling, group, row + y, ops.results[y]);
  });
  tile.store<typename WordOps<Lane>::Out>();
}

template <class Lane>
auto kernel_for(std::int64_t side) {
  return []<int... Index>(std::integer_sequence<int, Index...>) {
    return std::array{median_of_tile<Lane, Index + 2>...};
  }(std::make_integer_sequence<int, max_network_side_for(sizeof(Lane)) - 1>{})[side - 2];
}

}  // namespace

bool median_by_network(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  const Lanes lanes = lanes_for_networks(type);
  const std::int64_t side = stencil.window.width;
  const RankTuning& tuning = for_card(rank_tunings, call.card());
  const TileSize size = tuning.network_tile[size_of(lanes.in)];
  const int factor = side >= tuning.least_side_for_tall_rgb_tile && stencil.src.channels == 3 ? 2 : 1;
  const TileShape shape{{std::min(size.width, network_tile_width), size.height * factor, size.threads * factor},
                        16,
                        8,
                        network_threads(size_of(type))};
  Planes staged;
  const auto tiling = plan_tiles(stencil, lanes, call.card(), shape,
                                 [&](Tiling& t) { staged = take_words(t, 4 * network_part_words); });
  if (!tiling) return false;
  dispatch_words(lanes, [&]<class Lane>() {
    launch_tiles(call, kernel_for<Lane>(side), *tiling, staged, {type, stencil.rounding});
  });
  return true;
}

}  // namespace tamis::detail::gpu
