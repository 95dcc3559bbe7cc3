// The median of a small square by a network that a thread's 4x2 or 4x4 outputs share; see network.hpp.
// Limited by the rate of minimum and maximum instructions from 5x5 on.
#include <array>
#include <utility>

#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/network.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// Sides that need about as many registers share a kernel, and with it the code that loads and stores a tile.
template <class Lane, int Least, int Most>
__global__ __launch_bounds__(network_threads(sizeof(Lane), Most),
                             Most <= 5 ? 2 : 1) void median_of_tile(const __grid_constant__ Tiling tiling,
                                                                    Planes staged, WordOps<Lane> word_ops) {
  const Tile tile(tiling);
  // Floats become keys, and keys floats, while they are in registers anyway.
  const auto recoder = [&]<bool ToKeys>(std::bool_constant<ToKeys>) {
    return [&](WordOf<Lane> word) {
      if constexpr (std::is_same_v<Lane, std::uint32_t>) {
        if (word_ops.has_float_keys()) return KeyCode<4>{Type::f32}.of_floats<ToKeys>(word);
      }
      return word;
    };
  };
  const bool has_nan = stage_words(tile, tiling, word_ops, staged, recoder(std::true_type{}));
  with_constant<Least, Most>(tiling.window_width, [&](auto side) {
    select_medians<MedianNetwork<side()>, side(), 1>(
        tile, tiling, word_ops, has_nan, [&](int) { return staged; }, recoder(std::false_type{}));
  });
  tile.store<typename WordOps<Lane>::Out, FloatSample<Lane> && Most <= 5 ? Finish::sixteen : WordOps<Lane>::pace>();
}

template <class Lane>
auto kernel_for(std::int64_t side) {
  constexpr int most = FloatSample<Lane> ? max_float_network_side : max_network_side_for(sizeof(Lane));
  if constexpr (most > 11) {  // Together, these would spill.
    if (side > 11)
      return []<int... Index>(std::integer_sequence<int, Index...>) {
        return std::array{median_of_tile<Lane, 12 + Index, 12 + Index>...};
      }(std::make_integer_sequence<int, most - 11>{})[side - 12];
  }
  if constexpr (most > 9) {
    if (side > 9) return median_of_tile<Lane, 10, 11>;
  }
  return side <= 5 ? median_of_tile<Lane, 2, 5> : median_of_tile<Lane, 6, 9>;
}

}  // namespace

bool median_by_network(const Ranking& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  const std::int64_t side = stencil.window.width;
  // Keys have a minimum of three and exact sums, which repay the recoding unless the window is small.
  const Lanes lanes = type == Type::f32 && side >= 5 ? Lanes{Type::u32, Type::u32} : lanes_for_networks(type);
  const RankTuning& tuning = for_card(rank_tunings, call.card());
  const TileSize size = tuning.network_tile[size_of(lanes.in)];
  const int factor = side >= tuning.least_side_for_tall_rgb_tile && stencil.src.channels == 3 ? 2 : 1;
  const TileShape shape{{std::min(size.width, network_tile_width), size.height * factor, size.threads * factor},
                        16,
                        8,
                        network_threads(size_of(type), side)};
  Planes staged;
  auto tiling = plan_tiles(stencil, lanes, call.card(), shape,
                           [&](Tiling& t) { staged = take_words(t, 4 * network_part_words); });
  if (!tiling) return false;
  if (type == Type::f32) tiling->recodes_in = tiling->recodes_out = false;
  dispatch_words(lanes, [&]<class Lane>() {
    launch_tiles(call, kernel_for<Lane>(side), *tiling, staged, {type, stencil.rounding});
  });
  return true;
}

}  // namespace tamis::detail::gpu
