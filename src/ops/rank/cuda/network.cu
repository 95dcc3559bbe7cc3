// The median of a small square by a network that a thread's 4x2 or 4x4 outputs share; see network.hpp.
// Limited by the rate of minimum and maximum instructions from 5x5 on.
#include <array>

#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/words.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// A warp's threads are four words apart. So that they use different banks, a row of words is kept in four parts, by
/// column modulo 4.
constexpr int network_tile_width = 128;  // The widest that a row of words has room for.
constexpr int network_part_words = 35;
constexpr int network_row_words = 4 * network_part_words;

template <class Lane, int Side>
struct NetworkOps : WordOps<Lane> {
  const std::uint32_t* corner;
  std::uint32_t results[MedianNetwork<Side>::tile_height][4];

  [[nodiscard]] __device__ std::uint32_t load(int x, int y) const {
    return corner[y * network_row_words + x % 4 * network_part_words + x / 4];
  }
  __device__ void store(int x, int y, std::uint32_t low, std::uint32_t high) {
    results[y][x] = Side % 2 == 1 ? low : this->mean(low, high);
  }
};

template <class Lane, int Side>
__global__ __launch_bounds__(max_tile_threads,
                             Side <= 5 ? 2 : 1) void median_of_tile(const __grid_constant__ Tiling tiling,
                                                                    Planes staged, WordOps<Lane> word_ops) {
  using Network = MedianNetwork<Side>;
  static_assert(Network::tile_width == 4 && network_tile_width + Side - 1 <= network_row_words);
  static_assert(pitch_for(4 * network_row_words) == 4 * network_row_words);
  const Tile tile(tiling);
  auto* words = reinterpret_cast<std::uint32_t*>(my_plane(staged));
  word_ops.load(tile, tiling, [&](int group, int row, const std::uint32_t* four) {
#pragma unroll
    for (int i = 0; i < 4; ++i) words[row * network_row_words + i * network_part_words + group] = four[i];
  });

  const int rows = min(tile.height(), word_ops.rows_of(tiling));
  for_each_task(ceil_div(tile.width(), 4), ceil_div(rows, Network::tile_height), [&](int group, int task_row) {
    const int row = task_row * Network::tile_height;
    NetworkOps<Lane, Side> ops{word_ops, words + row * network_row_words + group, {}};
    Network::run(ops);
#pragma unroll
    for (int y = 0; y < Network::tile_height; ++y) word_ops.store(tiling, group, row + y, ops.results[y]);
  });
  tile.store<sizeof(Lane) == 4 ? 4 : 0>();
}

template <class Lane>
auto kernel_for(std::int64_t side) {
  static_assert(max_network_side == 11);
  return std::array{median_of_tile<Lane, 2>,  median_of_tile<Lane, 3>, median_of_tile<Lane, 4>, median_of_tile<Lane, 5>,
                    median_of_tile<Lane, 6>,  median_of_tile<Lane, 7>, median_of_tile<Lane, 8>, median_of_tile<Lane, 9>,
                    median_of_tile<Lane, 10>, median_of_tile<Lane, 11>}[side - 2];
}

}  // namespace

bool median_by_network(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  const std::int64_t side = stencil.window.width;
  const RankTuning& tuning = for_card(rank_tunings, call.card());
  const TileSize size = tuning.network_tile[size_of(type)];
  const int factor = side >= tuning.least_side_for_tall_rgb_tile && stencil.src.channels == 3 ? 2 : 1;
  const TileShape shape{{std::min(size.width, network_tile_width), size.height * factor, size.threads * factor}, 16, 8};
  Planes staged;
  const auto tiling =
      plan_tiles(stencil, call.card(), shape, [&](Tiling& t) { staged = take_words(t, network_row_words); });
  if (!tiling) return false;
  if (type == Type::f32)
    launch_tiles(call, kernel_for<float>(side), *tiling, staged, {type, stencil.rounding});
  else
    launch_tiles(call, kernel_for<std::uint16_t>(side), *tiling, staged, {type, stencil.rounding});
  return true;
}

}  // namespace tamis::detail::gpu
