// A flat mask in three dimensions, as runs along y, on a ring of slices.
//
// A thread keeps a word of samples for 8 rows and as many below. It takes the runs by falling length. A run is folded
// in row by row, as a single cell would be; and from one length to the next, each row takes in the one below it. So a
// run costs one look at shared memory for each row, which is the limit.
#include "cuda/cells.hpp"
#include "cuda/ring.cuh"
#include "ops/extrema/cuda/extrema.cuh"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int thread_rows = 8;
constexpr int longest_run = 8;  ///< A longer one counts as several.

/// As `Extrema`, for bytes that are 0 or 1.
template <bool Maximum>
struct Bools {
  using In = std::uint8_t;
  using Word = std::uint32_t;
  using Value = Word;

  static __device__ Value unpack(Word word) { return word; }
  static __device__ Word pack(Value value) { return value; }
  static __device__ Value fold(Value a, Value b) { return Maximum ? a | b : a & b; }
};

/// In shared memory, and followed by the runs: the place of each one's first cell.
struct RunList {
  __device__ uchar4& operator[](int index) { return reinterpret_cast<uchar4*>(this + 1)[index]; }

  int ends[longest_run + 1];  ///< The runs of length n lie from `ends[n - 1]` up to `ends[n]`.
};

/// The block synchronises before it reads the list.
__device__ void list_runs(RunList& list, const Cells& mask, const Tiling& tiling, int slices) {
  const auto for_each_run = [&](auto visit) {
    for_each_task(threadIdx.y == 0 ? tiling.window_width : 0, slices, [&](int x, int k) {
      for (int y = 0, length = 0; y <= tiling.window_height; ++y) {
        const bool set = y < tiling.window_height && mask.is_set(x, y * slices + k);
        if (length == longest_run || (!set && length > 0)) visit(make_uchar4(x, y - length, k, 0), length), length = 0;
        length += set ? 1 : 0;
      }
    });
  };
  if (threadIdx.y == 0 && threadIdx.x <= longest_run) list.ends[threadIdx.x] = 0;
  __syncthreads();
  for_each_run([&](uchar4, int length) {
    for (int longer = length + 1; longer <= longest_run; ++longer) atomicAdd(list.ends + longer, 1);
  });
  __syncthreads();
  for_each_run([&](uchar4 run, int length) { list[atomicAdd(list.ends + length, 1)] = run; });
}

/// `corner` is the thread's first word in a plane.
template <class Op, int Length>
__device__ void add_runs(typename Op::Value* rows, RunList& list, Slots slots, int corner) {
#pragma unroll 1
  for (int index = list.ends[Length - 1]; index < list.ends[Length]; ++index) {
    const uchar4 run = list[index];
    const Planes slot = slots[run.z];
    const int byte = run.x * static_cast<int>(sizeof(typename Op::In));
    const std::byte* top = my_plane(slot) + corner + run.y * slot.pitch + byte / 4 * 4;
    with_words_from<typename Op::In>(byte, [&](auto word_at) {
#pragma unroll
      for (int i = 0; i < thread_rows + Length - 1; ++i)
        rows[i] = Op::fold(rows[i], Op::unpack(word_at(top + i * slot.pitch)));
    });
  }
  if constexpr (Length > 1) {
#pragma unroll
    for (int i = 0; i < thread_rows + Length - 2; ++i) rows[i] = Op::fold(rows[i], rows[i + 1]);
    add_runs<Op, Length - 1>(rows, list, slots, corner);
  }
}

template <class Op>
__global__ __launch_bounds__(384, 2) void extremum_of_ring(const __grid_constant__ Tiling tiling,
                                                           const __grid_constant__ Ring ring,
                                                           const __grid_constant__ CellParameter mask, int list_offset,
                                                           typename Op::Word identity) {
  using Word = typename Op::Word;
  using Lane = typename Op::In;
  RunList& list = *shared_at<RunList>(list_offset);
  list_runs(list, mask.get(), tiling, ring.depth.window);
  const auto load = [](const Tile& tile, const Planes& slot) { tile.into(slot).load_lanes<Lane>(); };
  march<Lane>(tiling, ring, load, [&](const Tile& tile, Slots slots) {
    for_each_task(ceil_div(tile.width(), samples_per_word<Lane>), ceil_div(tile.height(), thread_rows),
                  [&](int word, int task_row) {
                    typename Op::Value rows[thread_rows + longest_run - 1];
#pragma unroll
                    for (auto& row : rows) row = Op::unpack(identity);
                    const int y = task_row * thread_rows;
                    const int byte = word * static_cast<int>(sizeof(Word));
                    add_runs<Op, longest_run>(rows, list, slots, y * ring.first_slot.pitch + byte);
#pragma unroll
                    for (int i = 0; i < thread_rows; ++i)
                      *reinterpret_cast<Word*>(my_plane(tiling.out) + (y + i) * tiling.out.pitch + byte) =
                          Op::pack(rows[i]);
                  });
  });
}

}  // namespace

bool extremum_in_ring(const Extremum& job, Call& call) {
  const int bytes = size_of(job.stencil.src.type);
  const TileSize size = for_card(extrema_tunings, call.card()).ring_tile[bytes];
  TileShape shape = for_slices({size, 16, thread_rows, 384}, job.stencil, call.card());
  shape.resident_blocks = 1;
  int list_offset = 0;
  const auto plan = plan_ring(job.stencil, lanes_for(job), call.card(), shape, [&](Tiling& t, Ring& ring) {
    ring.take_slots(t, t.take((t.width + t.window_width - 1) * bytes + 4, t.height + t.window_height - 1));
    t.out = t.take_out();
    const int most_runs = t.window_width * ring.depth.window * ceil_div(t.window_height, 2);
    list_offset = t.take_bytes(static_cast<int>(sizeof(RunList) + most_runs * sizeof(uchar4)));
  });
  if (!plan) return false;
  const CellParameter mask(call, job.mask);
  const auto start = [&](auto kernel) {
    launch_tiles(call, kernel, plan->tiling, plan->ring, mask, list_offset, identity_word(job));
  };
  if (job.stencil.src.type == Type::boolean && !job.missing)
    start(job.maximum ? extremum_of_ring<Bools<true>> : extremum_of_ring<Bools<false>>);
  else
    dispatch_extremum<std::uint32_t, std::uint64_t>(
        job, [&]<class T, bool Maximum>() { start(extremum_of_ring<Extrema<T, Maximum>>); });
  return true;
}

}  // namespace tamis::detail::gpu
