// Any rank of any mask of up to 16 cells, or 33 in a volume or of 64 bits: each output's cells go through a whole
// sorting network. Limited by the rate of minimum and maximum instructions.
#include "cuda/cells.hpp"
#include "ops/rank/cuda/keys.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/ring_cells.cuh"
#include "ops/rank/cuda/words.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The set cells, as offsets in bytes in the tile of words.
struct SortedCells {
  int offsets[max_cells_in_a_long_sort];
  int count;
  Ranks ranks;
};

/// The cells of one window.
struct Window {
  const std::byte* corner;
  const int* offsets;
  int count;
};

template <class Lane, int Count>
struct SortOps : WordOps<Lane> {
  using Word = WordOf<Lane>;
  Window window;
  Word sorted[Count];

  /// Cells that the network has and the mask has not sort last.
  [[nodiscard]] __device__ Word load(int i, int /*y*/) const {
    return i < window.count    ? *reinterpret_cast<const Word*>(window.corner + window.offsets[i])
           : FloatSample<Lane> ? 0x7f80'0000
                               : ~Word{0};
  }
  __device__ void store(int i, int /*y*/, Word value, Word /*same*/) { sorted[i] = value; }

  /// A few branches cost less than a test of each place.
  [[nodiscard]] __device__ Word result(Ranks ranks) const {
    Word low = 0;
    Word next = 0;
    with_constant<0, Count - 1>(ranks.low, [&](auto i) {
      low = sorted[i()], next = sorted[(i() + 1) % Count];
      asm volatile("" ::"r"(static_cast<std::uint32_t>(low)));
    });
    if (window.count == 0) return this->zero();
    return this->is_nan_key(sorted[0]) ? 0 : ranks.low == ranks.high ? low : this->mean(low, next);
  }

  /// For the median of the least few samples. Each lane of `counts` says how many.
  [[nodiscard]] __device__ Word result_among(std::uint32_t counts) const {
    constexpr std::uint32_t ones = WordOps<Lane>::lanes == 2 ? 0x0001'0001 : 1;
    const Word low = pick((counts - ones) >> 1);
    const Word high = pick(counts >> 1);
    return this->is_nan_key(sorted[0]) ? 0 : low == high ? low : this->mean(low, high);
  }

 private:
  /// Each lane's sample at its own place, by a tree of selections.
  [[nodiscard]] __device__ Word pick(std::uint32_t places) const {
    Word words[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) words[i] = sorted[i];
#pragma unroll
    for (int bit = 0; 1 << bit < Count; ++bit) {
      const Word later = WordOps<Lane>::lanes == 2 ? (places >> bit & 0x0001'0001) * 0xffff : -Word{places >> bit & 1};
#pragma unroll
      for (int i = 0; i + (1 << bit) < Count; i += 2 << bit)
        words[i] = (words[i] & ~later) | (words[i + (1 << bit)] & later);
    }
    return words[0];
  }
};

/// Run by one warp.
__device__ void list_cells(SortedCells& list, const Cells& mask, const Tiling& tiling, int pitch, int word_bytes,
                           Statistic statistic) {
  const int lane = static_cast<int>(threadIdx.x);
  int count = 0;
  for (int y = 0; y < tiling.window_height; ++y) {
    const bool set = lane < tiling.window_width && mask.is_set(lane, y);
    const unsigned row = __ballot_sync(whole_warp, set);
    if (set) list.offsets[count + __popc(row & ((1U << lane) - 1))] = y * pitch + lane * word_bytes;
    count += __popc(row);
  }
  if (lane == 0) list.count = count, list.ranks = statistic.ranks(max(count, 1));
}

template <class Lane>
__device__ void stage(const Tile& tile, const Tiling& tiling, const WordOps<Lane>& word_ops, const Planes& staged) {
  word_ops.load(tile, tiling, [&](int group, int row, const WordOf<Lane>* four) {
    store_words<4>(my_plane(staged) + row * staged.pitch + 4 * sizeof(WordOf<Lane>) * group, four);
  });
}

/// A `Ranking`'s counts for the outputs in a word's lanes, but at least 1.
template <class Lane>
__device__ std::uint32_t counts_in_word(const ConstView& counts, const Tile& tile, int half, int x, int y) {
  const Place corner = corner_of(tile);
  const auto at = [&](int row) {
    const Place place{corner.x + min(x, tile.width() - 1), corner.y + min(row, tile.height() - 1), corner.item,
                      corner.channel};
    return max(*reinterpret_cast<const std::int32_t*>(address_of(counts, place)), 1);
  };
  return WordOps<Lane>::lanes == 2 ? at(y) | at(y + half) << 16 : at(y);
}

/// Fills the planes `out`, given the tile's `first` window, by the first network that has room for its cells.
template <bool HasCounts, int Count, int... Larger, class Lane>
__device__ void sort_all(const Tile& tile, const Tiling& tiling, const WordOps<Lane>& word_ops, int pitch, Window first,
                         Ranks ranks, const ConstView& counts) {
  if constexpr (sizeof...(Larger) > 0) {
    if (first.count > Count) return sort_all<HasCounts, Larger...>(tile, tiling, word_ops, pitch, first, ranks, counts);
  }
  // Whole warps, so that four neighbours can hand their results to one.
  for_each_task(round_up(tile.width(), 32), min(tile.height(), word_ops.rows_of(tiling)), [&](int x, int y) {
    SortOps<Lane, Count> ops{word_ops, first, {}};
    ops.window.corner += y * pitch + x * sizeof(WordOf<Lane>);
    const std::uint32_t among = HasCounts ? counts_in_word<Lane>(counts, tile, word_ops.rows_of(tiling), x, y) : 0;
    SortingNetwork<Count>::run(ops);
    WordOf<Lane> four[4] = {HasCounts ? ops.result_among(among) : ops.result(ranks)};
#pragma unroll
    for (int i = 1; i < 4; ++i) four[i] = __shfl_down_sync(whole_warp, four[0], i);
    if (x % 4 == 0) word_ops.store(tiling, x / 4, y, four);
  });
}

template <class Lane, bool HasCounts, int... Counts>
__global__ __launch_bounds__(max_tile_threads,
                             1) void sort_windows(const __grid_constant__ Tiling tiling, Planes staged, int list_offset,
                                                  WordOps<Lane> word_ops, const __grid_constant__ CellParameter mask,
                                                  Statistic statistic, const __grid_constant__ ConstView counts) {
  const Tile tile(tiling);
  SortedCells& list = *shared_at<SortedCells>(list_offset);
  if (threadIdx.x < 32 && threadIdx.y == 0)
    list_cells(list, mask.get(), tiling, staged.pitch, sizeof(WordOf<Lane>), statistic);
  stage(tile, tiling, word_ops, staged);
  sort_all<HasCounts, Counts...>(tile, tiling, word_ops, staged.pitch,
                                 Window{my_plane(staged), list.offsets, list.count}, list.ranks, counts);
  tile.store<typename WordOps<Lane>::Out, WordOps<Lane>::pace>();
}

template <class Lane, bool HasCounts, int... Counts>
__global__ __launch_bounds__(max_tile_threads,
                             1) void sort_ring(const __grid_constant__ Tiling tiling, const __grid_constant__ Ring ring,
                                               WordOps<Lane> word_ops, const __grid_constant__ RingCells cells,
                                               Statistic statistic, const __grid_constant__ ConstView counts) {
  cells.list(tiling, ring, sizeof(WordOf<Lane>));
  const auto load = [&](const Tile& tile, const Planes& slot) { stage(tile, tiling, word_ops, slot); };
  march<typename WordOps<Lane>::Out, WordOps<Lane>::pace>(tiling, ring, load, [&](const Tile& tile, Slots slots) {
    cells.turn_to(slots);
    sort_all<HasCounts, Counts...>(tile, tiling, word_ops, ring.first_slot.pitch,
                                   Window{my_plane(ring.first_slot), cells.offsets(), cells.count()},
                                   statistic.ranks(max(cells.count(), 1)), counts);
  });
}

template <class Lane, bool HasCounts>
bool run_on_volumes(const Ranking& job, Lanes lanes, Call& call) {
  int list_offset = 0;
  const TileShape shape = for_slices({for_card(rank_tunings, call.card()).sort_tile, 32, 2}, job.stencil, call.card());
  const auto plan = plan_ring(job.stencil, lanes, call.card(), shape, [&](Tiling& t, Ring& ring) {
    ring.take_slots(t, take_words(t, t.width + t.window_width + 2));
    t.out = t.take_out();
    list_offset = t.take_bytes(RingCells::bytes_for(job.most_cells()));
  });
  if (!plan) return false;
  launch_tiles(call, sort_ring<Lane, HasCounts, 9, 27, max_cells_in_a_long_sort>, plan->tiling, plan->ring,
               {job.stencil.src.type, job.stencil.rounding}, {call, job.mask, job.most_cells(), list_offset},
               job.statistic, job.counts);
  return true;
}

template <class Lane, bool HasCounts>
auto kernel_for() {
  if constexpr (sizeof(Lane) == 8)
    return sort_windows<Lane, HasCounts, 9, max_sorted_cells, max_cells_in_a_long_sort>;
  else
    return sort_windows<Lane, HasCounts, 9, max_sorted_cells>;
}

template <class Lane, bool HasCounts>
bool run_on(const Ranking& job, Lanes lanes, Call& call) {
  Planes staged;
  int list_offset = 0;
  const TileShape shape{for_card(rank_tunings, call.card()).sort_tile, 32, 2};
  const auto tiling = plan_tiles(job.stencil, lanes, call.card(), shape, [&](Tiling& t) {
    staged = take_words(t, t.width + t.window_width + 2);
    list_offset = t.take_bytes(sizeof(SortedCells));
  });
  if (!tiling) return false;
  launch_tiles(call, kernel_for<Lane, HasCounts>(), *tiling, staged, list_offset,
               {job.stencil.src.type, job.stencil.rounding}, {call, job.mask}, job.statistic, job.counts);
  return true;
}

}  // namespace

bool rank_by_sorting(const Ranking& job, Call& call) {
  const Lanes lanes = lanes_for_networks(job.stencil.src.type);
  return dispatch_words(lanes, [&]<class Lane>() {
    if (job.stencil.depth != nullptr)
      return (job.counts.empty() ? run_on_volumes<Lane, false> : run_on_volumes<Lane, true>)(job, lanes, call);
    return (job.counts.empty() ? run_on<Lane, false> : run_on<Lane, true>)(job, lanes, call);
  });
}

}  // namespace tamis::detail::gpu
