// The median of the samples present in a small square or row. Missing ones sort last, a network that a thread's 4x2
// outputs share sorts the lower half of each window, and the number present picks the middle. Limited by the rate of
// minimum and maximum instructions.
#include <bit>

#include "cuda/missing_keys.hpp"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/network.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class Lane, int Side, int Height>
struct HalfOps : WordOps<Lane> {
  using Word = WordOf<Lane>;
  using Base = WordOps<Lane>;
  static constexpr int kept = Side * Height / 2 + 1;
  static constexpr std::uint32_t ones = Base::lanes == 2 ? 0x0001'0001 : 1;

  const HoleCode<sizeof(Lane)>& holes;
  const Word* corner;
  Word (&results)[2][4];
  Word sorted[2][4][kept];
  std::uint32_t present[2][4] = {};
  int received[2][4] = {};  // These are all known at compile time.

  /// Out of line, it would keep all of this in local memory, and take fifteen times as long.
  __device__ __forceinline__ void run() {
    std::conditional_t<Height == 1, RowHalfNetwork<Side>, HalfNetwork<Side>>::run(*this);
  }

  /// A network loads each word once.
  [[nodiscard]] __device__ Word load(int x, int y) {
    const Word word = NetworkOps<Lane, Side, 1, 2>::at(corner, x, y);
    const std::uint32_t is_present = Base::lanes == 2 ? __vminu2(~word, ones) : word != ~Word{0};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      if (x >= i % 4 && x < i % 4 + Side && y >= i / 4 && y < i / 4 + Height) present[i / 4][i % 4] += is_present;
    }
    return word;
  }

  __device__ void store(int index, int y, Word value, Word /*same*/) {
    const int x = index / kept;
    sorted[y][x][index % kept] = value;
    if (++received[y][x] == kept) results[y][x] = middle(sorted[y][x], present[y][x]);
  }

 private:
  /// `if_set` in the lanes where `number` has the bit.
  static __device__ Word select(std::uint32_t number, int bit, Word if_set, Word otherwise) {
    if constexpr (Base::lanes == 1) return number >> bit & 1 ? if_set : otherwise;
    const Word mask = (number >> bit & ones) * 0xffff;
    return (if_set & mask) | (otherwise & ~mask);
  }

  /// Value `First` + 2 x (`number` / 4), or the last.
  template <int First, int Bit = std::bit_width(kept / 2U)>
  static __device__ Word pick(const Word (&values)[kept], std::uint32_t number) {
    if constexpr (Bit == 0)
      return values[First < kept ? First : kept - 1];
    else if constexpr (First + (1 << Bit) > kept)
      return pick<First, Bit - 1>(values, number);
    else
      return select(number, Bit + 1, pick<First + (1 << Bit), Bit - 1>(values, number),
                    pick<First, Bit - 1>(values, number));
  }

  /// Of the lower middle and the next, one has an even place and one an odd, so each is picked from half the values.
  [[nodiscard]] __device__ Word middle(const Word (&values)[kept], std::uint32_t count) const {
    const std::uint32_t last = (Base::lanes == 2 ? __vmaxu2(count, ones) : ::max(count, ones)) - ones;
    const Word even = pick<0>(values, last + 2 * ones);
    const Word odd = pick<1>(values, last);
    const Word low = Base::min(even, odd);
    const Word result = this->mean(holes.restored(low), holes.restored(select(last, 0, Base::max(even, odd), low)));
    return sizeof(Lane) > 2 && KeyCode<sizeof(Lane)>{this->type}.is_for_floats() && values[0] == 0 ? 0 : result;
  }
};

constexpr int threads_for(int lane_bytes, int height) {
  return height >= 7 || lane_bytes == 8 ? 256 : max_tile_threads;
}

/// The window's width is one of `Sides`. The networks for rows are short, so they share a tile's loads and stores.
template <class Lane, int Height, int... Sides>
__global__ __launch_bounds__(threads_for(sizeof(Lane), Height),
                             Height <= 3 ? 2 : 1) void middle_of_tile(const __grid_constant__ Tiling tiling,
                                                                      Planes staged, WordOps<Lane> word_ops,
                                                                      Hole hole) {
  using Word = WordOf<Lane>;
  const Tile tile(tiling);
  const HoleCode<sizeof(Lane)> holes(hole, false);
  stage_words(tile, tiling, word_ops, staged, [&](Word word) { return holes.moved(word); });
  const int rows = min(tile.height(), word_ops.rows_of(tiling));
  for_each_task(ceil_div(tile.width(), 4), ceil_div(rows, 2), [&](int group, int pair) {
    const Word* corner = reinterpret_cast<const Word*>(my_plane(staged)) + 2 * pair * network_row_words<Word> + group;
    Word results[2][4];
    const auto select = [&]<int Side>() {
      if (Height > 1 || tiling.window_width == Side)
        HalfOps<Lane, Side, Height>{word_ops, holes, corner, results}.run();
    };
    (select.template operator()<Sides>(), ...);
#pragma unroll
    for (int y = 0; y < 2; ++y) word_ops.store(tiling, group, 2 * pair + y, results[y]);
  });
  tile.store<typename WordOps<Lane>::Out, WordOps<Lane>::pace>();
}

template <class Lane>
auto kernel_for(std::int64_t height) {
  if (height == 1) return middle_of_tile<Lane, 1, 3, 5, 7, 9>;
  if constexpr (sizeof(Lane) < 8) {
    if (height == 9) return middle_of_tile<Lane, 9, 9>;
  }
  return height == 3   ? middle_of_tile<Lane, 3, 3>
         : height == 5 ? middle_of_tile<Lane, 5, 5>
                       : middle_of_tile<Lane, 7, 7>;
}

}  // namespace

bool median_of_present(const OfPresent<Ranking>& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Type type = stencil.src.type;
  // The kernel moves the hole itself, since bytes have a wider lane by then, and a mean needs the keys back.
  Lanes lanes = lanes_with_missing(type, job.absence.is_missing, false);
  const Hole hole = lanes.nan_last ? Hole{UINT64_MAX} : std::exchange(lanes.hole, {});
  if (size_of(type) == 2) lanes = lanes_for_networks(type);

  const int height = static_cast<int>(stencil.window.height);
  const TileSize size = for_card(rank_tunings, call.card()).network_tile[size_of(type)];
  Planes staged;
  const auto tiling = plan_tiles(stencil, lanes, call.card(), {size, 16, 8, threads_for(size_of(type), height)},
                                 [&](Tiling& t) { staged = take_words(t, 4 * network_part_words); });
  if (!tiling) return false;
  dispatch_among<std::uint32_t, std::uint64_t, std::uint16_t>(lanes.in, [&]<class Lane>() {
    launch_tiles(call, kernel_for<Lane>(height), *tiling, staged, {type, stencil.rounding}, hole);
  });
  return true;
}

}  // namespace tamis::detail::gpu
