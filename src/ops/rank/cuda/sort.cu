// Any rank of any mask of up to 16 cells: each output's cells go through a whole sorting network.
// Limited by the rate of minimum and maximum instructions.
#include "cuda/cells.hpp"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/words.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

/// The set cells, as offsets in the tile of words.
struct SortedCells {
  int offsets[max_sorted_cells];
  int count;
  Ranks ranks;
};

template <class Lane>
struct SortOps : WordOps<Lane> {
  const WordOf<Lane>* corner;
  const SortedCells& cells;
  int count;
  Ranks ranks;
  WordOf<Lane> low = 0;
  WordOf<Lane> high = 0;
  bool has_nan = false;

  /// Cells that the network has and the mask has not sort last.
  [[nodiscard]] __device__ WordOf<Lane> load(int i, int /*y*/) const {
    return i < count ? corner[cells.offsets[i]] : FloatSample<Lane> ? 0x7f80'0000 : ~WordOf<Lane>{0};
  }
  __device__ void store(int i, int /*y*/, WordOf<Lane> value, WordOf<Lane> /*same*/) {
    if (i == 0) has_nan = this->is_nan_key(value);
    if (i == ranks.low) low = value;
    if (i == ranks.high) high = value;
  }
};

/// Run by one warp.
__device__ void list_cells(SortedCells& list, const Cells& mask, const Tiling& tiling, int row_words,
                           Statistic statistic) {
  const int lane = static_cast<int>(threadIdx.x);
  int count = 0;
  for (int y = 0; y < tiling.window_height; ++y) {
    const bool set = lane < tiling.window_width && mask.is_set(lane, y);
    const unsigned row = __ballot_sync(whole_warp, set);
    if (set) list.offsets[count + __popc(row & ((1U << lane) - 1))] = y * row_words + lane;
    count += __popc(row);
  }
  if (lane == 0) list.count = count, list.ranks = statistic.ranks(max(count, 1));
}

template <class Lane, int Count>
__global__ __launch_bounds__(max_tile_threads,
                             1) void sort_windows(const __grid_constant__ Tiling tiling, Planes staged, int list_offset,
                                                  WordOps<Lane> word_ops, const __grid_constant__ CellParameter mask,
                                                  Statistic statistic) {
  const Tile tile(tiling);
  SortedCells& list = *shared_at<SortedCells>(list_offset);
  if (threadIdx.x < 32 && threadIdx.y == 0)
    list_cells(list, mask.get(), tiling, staged.pitch / sizeof(WordOf<Lane>), statistic);
  word_ops.load(tile, tiling, [&](int group, int row, const WordOf<Lane>* four) {
    store_words<4>(my_plane(staged) + row * staged.pitch + 4 * sizeof(WordOf<Lane>) * group, four);
  });

  // Whole warps, so that four neighbours can hand their results to one.
  for_each_task(round_up(tile.width(), 32), min(tile.height(), word_ops.rows_of(tiling)), [&](int x, int y) {
    SortOps<Lane> ops{word_ops, reinterpret_cast<const WordOf<Lane>*>(my_plane(staged) + y * staged.pitch) + x, list,
                      list.count, list.ranks};
    SortingNetwork<Count>::run(ops);
    WordOf<Lane> four[4] = {ops.count == 0                    ? word_ops.zero()
                            : ops.has_nan                     ? 0
                            : ops.ranks.low == ops.ranks.high ? ops.low
                                                              : ops.mean(ops.low, ops.high)};
#pragma unroll
    for (int i = 1; i < 4; ++i) four[i] = __shfl_down_sync(whole_warp, four[0], i);
    if (x % 4 == 0) word_ops.store(tiling, x / 4, y, four);
  });
  tile.store<typename WordOps<Lane>::Out>();
}

template <class Lane>
bool run_on(const Ranking& job, Lanes lanes, Call& call) {
  Planes staged;
  int list_offset = 0;
  const TileShape shape{for_card(rank_tunings, call.card()).sort_tile, 32, 2};
  const auto tiling = plan_tiles(job.stencil, lanes, call.card(), shape, [&](Tiling& t) {
    staged = take_words(t, t.width + t.window_width + 2);
    list_offset = t.take_bytes(sizeof(SortedCells));
  });
  if (!tiling) return false;
  const auto kernel = job.most_cells() <= 8 ? sort_windows<Lane, 8> : sort_windows<Lane, max_sorted_cells>;
  launch_tiles(call, kernel, *tiling, staged, list_offset, {job.stencil.src.type, job.stencil.rounding},
               {call, job.mask}, job.statistic);
  return true;
}

}  // namespace

bool rank_by_sorting(const Ranking& job, Call& call) {
  const Lanes lanes = lanes_for_networks(job.stencil.src.type);
  return dispatch_words(lanes, [&]<class Lane>() { return run_on<Lane>(job, lanes, call); });
}

}  // namespace tamis::detail::gpu
