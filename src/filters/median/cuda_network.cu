// The median of a small square by a network that a thread's 4x2 or 4x4 outputs share; see network.hpp.
// Limited by the rate of minimum and maximum instructions from 5x5 on.
#include <array>

#include "filters/median/cuda.hpp"
#include "filters/median/cuda_words.cuh"

namespace tamis::detail::gpu {
namespace {

/// A warp's threads are four words apart. So that they use different banks, a row of words is kept in four parts, by
/// column modulo 4.
constexpr int network_tile_width = 128;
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
                             Side <= 5 ? 2 : 1) void median_by_network(const __grid_constant__ Tiling tiling,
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

template <int Side>
void run_side(const Ranking& job, Call& call) {
  const Type type = job.stencil.src.type;
  // Channels halve a tile, which a large network cannot afford.
  const int factor = Side >= 7 && job.stencil.src.channels == 3 ? 2 : 1;
  const TileShape shape{network_tile_width, (type == Type::f32 ? 32 : 64) * factor, 128 * factor, 16, 8};
  Planes staged;
  const Tiling tiling =
      *plan_tiles(job.stencil, call.card(), shape, [&](Tiling& t) { staged = take_words(t, network_row_words); });
  if (type == Type::f32) {
    launch_tiles(call, median_by_network<float, Side>, tiling, staged, {type, job.rounding});
  } else {
    launch_tiles(call, median_by_network<std::uint16_t, Side>, tiling, staged, {type, job.rounding});
  }
}

using Run = void (*)(const Ranking&, Call&);

/// Null if the window has no network.
Run run_for(Size window) {
  static constexpr std::array<Run, 12> by_side{nullptr,     nullptr,     run_side<2>,  run_side<3>,
                                               run_side<4>, run_side<5>, run_side<6>,  run_side<7>,
                                               run_side<8>, run_side<9>, run_side<10>, run_side<11>};
  return window.width == window.height && window.width < std::ssize(by_side) ? by_side[window.width] : nullptr;
}

Fit fit(const Ranking& job, const Call& /*call*/) {
  return fit_if(is_tuned(job.stencil.src.type) && job.is_plain_median() && run_for(job.stencil.window) != nullptr);
}

}  // namespace

const Method<Ranking> median_network{"network", fit,
                                     [](const Ranking& job, Call& call) { run_for(job.stencil.window)(job, call); }};

}  // namespace tamis::detail::gpu
