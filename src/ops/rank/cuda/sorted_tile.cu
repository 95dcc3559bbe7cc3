// Large windows, any rank and any mask. A block sorts the inputs of a 64x64 tile once; each output's answer is then
// the n-th entry of that list that lies in its window, which the selectors count off for many outputs at a time.
// The time depends on the tile's area with its halo, and hardly on the picture. Limited by integer instructions.
//
// When the tile and its lists outgrow shared memory they move to scratch, and as many blocks run as that has room for.
#include <utility>

#include "cuda/binary_mma.hpp"
#include "cuda/cells.hpp"
#include "cuda/tile.cuh"
#include "ops/rank/cuda/keys.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/select_mask.cuh"

namespace tamis::detail::gpu {
namespace {

struct Workspace {
  std::byte* scratch;       ///< If set, `tiling.in` and the lists are here, for each block in turn,
  std::size_t block_bytes;  ///< and else in shared memory.
  int list;
  int other_list;
  int counters;  ///< Always in shared memory, as the selector's is, which replaces them and the other list.
  int selector;
  int shifted_mask;  ///< 0 for none.
  bool has_binary_mma;
};

template <int Bytes, class Bits>
__device__ void rank_tile(const Tile& tile, const Tiling& tiling, const Workspace& workspace, std::byte* memory,
                          const Ranking& job) {
  using Word = Unsigned<Bytes>;
  const Patch inputs = tile.inputs();
  const KeyTile<Bytes> keys{memory + tiling.in.offset, tiling.in.pitch, inputs.columns, inputs.rows};
  const KeyCode<Bytes> code{tiling.result};
  tile.load<Bytes>(memory);
  if (!code.is_identity()) {
    for_each_column(walk_over(keys.columns), [&](int x, int first_row, int row_step) {
      for (int y = first_row; y < keys.rows; y += row_step) {
        Word& sample = *reinterpret_cast<Word*>(keys.address(x, y));
        sample = code.key(sample);
      }
    });
    __syncthreads();
  }

  auto* list = reinterpret_cast<Spot<Bits>*>(memory + workspace.list);
  order_by_key(keys, list, reinterpret_cast<Spot<Bits>*>(memory + workspace.other_list),
               *shared_at<OrderCounters>(workspace.counters));
  const auto output = [&](int x, int y) -> Word& {
    return reinterpret_cast<Word*>(my_plane(tiling.out) + y * tiling.out.pitch)[x];
  };
  const auto select_with = [&](const auto& selector) {
    if (selector.cells() == 0)
      return for_each_task(tile.width(), tile.height(), [&](int x, int y) { output(x, y) = 0; });
    const bool has_nan = code.is_for_floats() && keys.at(list[0]) == 0;
    select_in_rounds(code, job, selector.cells(), tile, has_nan, [&](const TileRanks& ranks, auto found) {
      selector.select(list, keys.count(), tile.width(), tile.height(), ranks,
                      [&](int x, int y, Spot<Bits> spot) { found(output(x, y), keys.at(spot)); });
    });
  };
  auto* room = shared_at<std::uint32_t>(workspace.selector);
  if (job.mask) {
    select_with(MaskSelector(room, job.mask,
                             workspace.shifted_mask != 0 ? shared_at<std::uint32_t>(workspace.shifted_mask) : nullptr));
  } else if (workspace.has_binary_mma) {
    select_with(RectangleSelector<true>(room, tiling));
  } else {
    select_with(RectangleSelector<false>(room, tiling));
  }
}

template <int Bytes>
__global__ __launch_bounds__(order_threads, 2) void rank_in_shared(const __grid_constant__ Tiling tiling,
                                                                   const __grid_constant__ Workspace workspace,
                                                                   const __grid_constant__ Ranking job) {
  const Tile tile(tiling);
  rank_tile<Bytes, std::uint16_t>(tile, tiling, workspace, shared_memory(), job);
  tile.store<Unsigned<Bytes>, Finish::one>();
}

template <int Bytes>
__global__ __launch_bounds__(order_threads, 2) void rank_in_scratch(const __grid_constant__ Tiling tiling,
                                                                    const __grid_constant__ Workspace workspace,
                                                                    const __grid_constant__ Ranking job) {
  const std::int64_t columns = tiling.columns_of_tiles() * tiling.groups;
  const std::int64_t rows = tiling.rows_of_tiles();
#pragma unroll 1
  for (std::int64_t index = blockIdx.x; index < columns * rows * tiling.dst.batch; index += gridDim.x) {
    const Tile tile(tiling, static_cast<unsigned>(index % columns), index / columns % rows, index / columns / rows);
    rank_tile<Bytes, std::uint32_t>(tile, tiling, workspace, workspace.scratch + blockIdx.x * workspace.block_bytes,
                                    job);
    tile.store<Unsigned<Bytes>, Finish::one>();
    __syncthreads();
  }
}

struct Plan {
  Tiling tiling;
  Workspace workspace;
};

std::optional<Plan> plan(const Ranking& job, const Call& call) {
  const auto [width, height] = job.stencil.window;
  const std::int64_t longest = std::max(width, height) + select_side - 1;
  const int bytes = size_of(job.stencil.src.type);
  if (!tiles_can_store(job.stencil, job.stencil.result) || longest >= 1 << 15 ||
      (width + select_side) * (height + select_side) >= 1 << 22)
    return {};

  // A smaller tile has nearly as much to sort, so it is only cut down to the image.
  Tiling t = start_tiling(job.stencil, Lanes::as_stored(job.stencil), call.card(),
                          {{select_side, select_side, order_threads}, select_side, select_side}, 1);
  const int columns = std::min(t.width, t.total_width) + t.window_width - 1;
  const int rows = std::min(t.height, t.total_height) + t.window_height - 1;
  const int selector_bytes = round_up(job.mask ? MaskSelector::shared_bytes(job.stencil.window)
                                               : RectangleSelector<true>::shared_bytes(job.stencil.window),
                                      16);
  for (const bool in_shared : {true, false}) {
    if (in_shared && std::max(columns, rows) > 256) continue;
    const int list_bytes = columns * rows * (in_shared ? 2 : 4);
    Workspace workspace{.has_binary_mma = has_binary_mma(call)};
    t.shared_bytes = 0;
    t.in = t.take(columns * bytes, rows);
    workspace.list = t.take_bytes(list_bytes);
    workspace.selector = workspace.other_list = t.take_bytes(bytes == 1 ? 0 : list_bytes);
    if (!in_shared) {
      workspace.block_bytes = round_up(std::exchange(t.shared_bytes, 0), 256);
      workspace.selector = 0;
    }
    workspace.counters = t.take_bytes(sizeof(OrderCounters));
    t.out = t.take_out(workspace.selector + selector_bytes);
    const int room = call.card().shared_bytes;
    if (t.shared_bytes > room || workspace.block_bytes + job.mask.count() > call.scratch_left() / 8 * 7) continue;
    // It comes after the results, and must not cost a multiprocessor its second block.
    const int after = t.out.offset + t.out.stride;
    const std::int64_t end = after + MaskSelector::shifted_bytes(job.stencil.window);
    if (job.mask && end <= (t.shared_bytes <= room / 2 ? room / 2 : room)) {
      workspace.shifted_mask = after;
      t.shared_bytes = std::max(t.shared_bytes, round_up(static_cast<int>(end), 16));
    }
    return Plan{t, workspace};
  }
  return {};
}

template <int Bytes>
void start(const Plan& plan, const Ranking& job, Call& call) {
  auto [tiling, workspace] = plan;
  Ranking uploaded = job;
  uploaded.mask = upload(call, job.mask);
  if (workspace.block_bytes == 0) return launch_tiles(call, rank_in_shared<Bytes>, tiling, workspace, uploaded);

  const std::size_t tiles = tiling.columns_of_tiles() * tiling.groups * tiling.rows_of_tiles() * tiling.dst.batch;
  const std::size_t blocks = std::min(
      {tiles, std::size_t{2} * call.card().multiprocessors, (call.scratch_left() - 512) / workspace.block_bytes});
  workspace.scratch = call.scratch<std::byte>(blocks * workspace.block_bytes);
  launch(call, rank_in_scratch<Bytes>, {static_cast<unsigned>(blocks), order_threads, tiling.shared_bytes}, tiling,
         workspace, uploaded);
}

}  // namespace

bool rank_by_sorted_tile(const Ranking& job, Call& call) {
  const std::optional<Plan> planned = plan(job, call);
  if (!planned) return false;
  dispatch_size(job.stencil.src.type, [&]<class Word>() { start<sizeof(Word)>(*planned, job, call); });
  return true;
}

}  // namespace tamis::detail::gpu
