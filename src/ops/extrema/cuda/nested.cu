// A mask that has an `Outline`, at a cost of its width plus its height.
//
// This is Horner's rule. A thread keeps the extrema of columns that grow by a row at each end. Whenever they are as
// long as a column of the mask, from the outermost inward, they join the results so far, which first spread by one
// sample to either side. A warp spans the tile, so its lanes hand each other their ends. Limited by the minimum and
// maximum instructions, or for a small mask by moving the tile.
#include "ops/extrema/cuda/extrema.cuh"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int thread_rows = 4;
constexpr int max_threads = 384;

/// Four words' worth of samples, once they are unpacked.
constexpr int thread_columns(int sample_bytes) { return sample_bytes >= 4 ? 4 : 8; }

/// A thread's part of a row.
template <class Op>
struct Row {
  using Value = typename Op::Value;
  using Word = typename Op::Word;
  static constexpr int words = 4 / Op::registers;

  static __device__ Row at(const std::byte* place) {
    Word bits[words];
    load_words<words>(bits, place);
    Row row;
#pragma unroll
    for (int w = 0; w < words; ++w) row.values[w] = Op::unpack(bits[w]);
    return row;
  }

  __device__ void store(std::byte* place) const {
    Word bits[words];
#pragma unroll
    for (int w = 0; w < words; ++w) bits[w] = Op::pack(values[w]);
    store_words<words>(place, bits);
  }

  [[nodiscard]] __device__ Row with(const Row& a, const Row& b) const {
    Row row;
#pragma unroll
    for (int w = 0; w < words; ++w) row.values[w] = Op::fold(values[w], a.values[w], b.values[w]);
    return row;
  }

  /// Folds each sample with its two neighbours in `other`.
  [[nodiscard]] __device__ Row with_neighbours_in(const Row& other) const {
    constexpr int last = Op::registers - 1;
    const Word before = __shfl_up_sync(whole_warp, other.values[words - 1].part[last], 1);
    const Word after = __shfl_down_sync(whole_warp, other.values[0].part[0], 1);
    Row left;
    Row right;
#pragma unroll
    for (int w = 0; w < words; ++w) {
      const Word* own = other.values[w].part;
      Word previous = w == 0 ? before : other.values[w - 1].part[last];
      Word next = w == words - 1 ? after : other.values[w + 1].part[0];
      if constexpr (sizeof(typename Op::In) < 4) {
        previous = __funnelshift_r(previous, own[last], 16);
        next = __funnelshift_r(own[0], next, 16);
      }
      if constexpr (Op::registers == 2)
        left.values[w] = {{previous, own[0]}}, right.values[w] = {{own[1], next}};
      else
        left.values[w] = {{previous}}, right.values[w] = {{next}};
    }
    return with(left, right);
  }

  Value values[words];
};

/// Folds the masks on the rows from `middle` down into `results`, which start as the identity.
template <class Op>
__device__ void fold_outline(Row<Op> (&results)[thread_rows], const std::byte* middle, int pitch,
                             const Outline& outline) {
  Row<Op> columns[thread_rows];
  Row<Op> above[thread_rows];  // These two are rings, by row.
  Row<Op> below[thread_rows];
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) columns[i] = above[i] = below[i] = Row<Op>::at(middle + i * pitch);
  int left = outline.columns[0];
#pragma unroll 1
  for (int first = 1;; first += thread_rows) {
#pragma unroll
    for (int phase = 1; phase <= thread_rows; ++phase) {
      const int reach = first + phase - 1;
      const int longer = outline.columns[reach];
#pragma unroll 1
      for (; left > longer; --left) {
#pragma unroll
        for (int i = 0; i < thread_rows; ++i) results[i] = columns[i].with_neighbours_in(results[i]);
      }
      if (left == 0) return;
      above[thread_rows - phase] = Row<Op>::at(middle - reach * pitch);
      below[phase - 1] = Row<Op>::at(middle + (thread_rows - 1 + reach) * pitch);
#pragma unroll
      for (int i = 0; i < thread_rows; ++i)
        columns[i] = columns[i].with(above[(i + thread_rows - phase) % thread_rows], below[(i + phase) % thread_rows]);
    }
  }
}

/// The tiling's window is widened to reach a whole number of threads to either side.
template <class Op>
__global__ __launch_bounds__(max_threads, sizeof(typename Op::In) >= 4 ? 1 : 2) void extremum_of_outline(
    const __grid_constant__ Tiling tiling, const __grid_constant__ Outline on_host, const Outline* on_gpu,
    typename Op::Word identity) {
  using Lane = typename Op::In;
  if (is_closed(tiling.gate)) return;
  Outline& outline = *shared_at<Outline>(0);
  for (unsigned i = threadIdx.x; i <= Outline::most_rows && threadIdx.y == 0; i += blockDim.x)
    outline.columns[i] = on_gpu != nullptr ? on_gpu->columns[i] : on_host.columns[i];
  const Tile tile(tiling);
  tile.load_lanes<Lane>();
  for_each_task(32, ceil_div(tile.height(), thread_rows), [&](int lane, int down) {
    const int x = lane * thread_columns(sizeof(Lane));
    const int y = down * thread_rows;
    Row<Op> results[thread_rows];
    for (Row<Op>& row : results) {
      for (auto& value : row.values) value = Op::unpack(identity);
    }
    fold_outline(results, my_plane(tiling.in) + (y + tiling.window_height / 2) * tiling.in.pitch + x * sizeof(Lane),
                 tiling.in.pitch, outline);
    const auto column = static_cast<unsigned>(x - tiling.window_width / 2);
    if (column >= tiling.width) return;
#pragma unroll
    for (int i = 0; i < thread_rows; ++i)
      results[i].store(my_plane(tiling.out) + (y + i) * tiling.out.pitch + column * sizeof(Lane));
  });
  Tile(tiling).store<Lane, Finish::sixteen>();
}

}  // namespace

std::optional<Tiling> plan_nested(const Extremum& job, const Call& call) {
  const int sample_bytes = size_of(job.stencil.src.type);
  const int span = 32 * thread_columns(sample_bytes);
  const int reach = round_up(job.mask.width / 2, thread_columns(sample_bytes));
  const int width = span - 2 * reach;
  if (!Outline::can_describe(job.mask) || 4 * width < span) return {};
  Stencil widened = job.stencil;
  widened.window.width = 2 * reach + 1;
  widened.origin.x -= reach - job.mask.width / 2;
  const auto [height, threads] =
      look_up(for_card(extrema_tunings, call.card()).nested_tile, job.mask.height)[sample_bytes];
  const TileShape shape{{width, height, threads}, width, thread_rows, max_threads};
  return plan_tiles(widened, lanes_for(job), call.card(), shape, [&](Tiling& t) {
    t.take_bytes(sizeof(Outline));
    t.take_in_and_out();
  });
}

void run_nested(const Extremum& job, const Call& call, const Tiling& tiling, const Outline& on_host,
                const Outline* on_gpu) {
  dispatch_extremum<std::uint32_t, std::uint64_t>(job, [&]<class T, bool Maximum>() {
    launch_tiles(call, extremum_of_outline<Extrema<T, Maximum>>, tiling, on_host, on_gpu,
                 static_cast<WordOf<T>>(identity_word(job)));
  });
}

bool extremum_nested(const Extremum& job, Call& call) {
  const std::optional<Tiling> tiling = plan_nested(job, call);
  if (!tiling) return false;
  const std::vector<int> columns = outline_of(job.mask);
  if (columns.empty()) return false;
  Outline outline{};
  std::ranges::copy(columns, outline.columns);
  run_nested(job, call, *tiling, outline, nullptr);
  return true;
}

}  // namespace tamis::detail::gpu
