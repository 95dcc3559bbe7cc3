// Any rank of any mask of up to 225 cells, one bit of the result at a time, for 32 outputs an instruction.
//
// A thread has a column of 32 outputs, one to a bit. For each cell it keeps a word that says for which of them that
// cell still agrees with the result so far. Counting those whose next bit is 0 decides the result's. That is four
// logic instructions and a read for each cell and bit; limited by those instructions and their latency. A window with a
// depth keeps its sliced inputs in a ring.
#include "cuda/cells.hpp"
#include "cuda/ring.cuh"
#include "ops/rank/cuda/keys.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/sliced.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int tile_height = 32;  // A bit for each row.
constexpr int max_threads = 256;
constexpr int group = 16;  ///< Cells are counted this many at a time.
constexpr int count_digits = 8;

struct SlicedCells {
  int offsets[round_up(max_sliced_cells, group)];  ///< Into `Layout::shifted`; 0 past the last.
  int count;
};

struct Layout {
  Planes sliced;   ///< Row b has bit b of each input column, 64 rows to an entry; then which are missing.
  Planes shifted;  ///< Row y has the previous bit and the current one of each column, 32 rows from y on.
  Planes result;   ///< Row b has bit b of each column of outputs.
  int cells;
  int repeats = 1;  ///< How many rows of the mask lie on each row of samples.
};

template <class T>
__device__ T& entry(const Planes& planes, int x, int y) {
  return reinterpret_cast<T*>(my_plane(planes) + y * planes.pitch)[x];
}

/// The first warp does it. The block synchronises before it reads the list.
__device__ void list_cells(const Layout& layout, const Cells& mask, int width, int rows) {
  if (threadIdx.x >= 32 || threadIdx.y != 0) return;
  SlicedCells& list = *shared_at<SlicedCells>(layout.cells);
  const int lane = static_cast<int>(threadIdx.x);
  int count = 0;
  for (int first = 0; first < width * rows; first += 32) {
    const int y = small_quotient(first + lane, width);
    const int x = first + lane - y * width;
    const bool set = y < rows && mask.is_set(x, y);
    const unsigned all = __ballot_sync(whole_warp, set);
    if (set)
      list.offsets[count + __popc(all & ((1U << lane) - 1))] =
          small_quotient(y, layout.repeats) * layout.shifted.pitch + x * static_cast<int>(sizeof(uint2));
    count += __popc(all);
  }
  if (count + lane < round_up(count, group)) list.offsets[count + lane] = 0;
  if (lane == 0) list.count = count;
}

/// Fills `sliced`, and says whether the tile has a NaN.
template <int Bytes>
__device__ bool slice_inputs(const Patch& inputs, const Planes& in, const Planes& sliced, KeyCode<Bytes> code,
                             const MissingTest& is_missing = {}) {
  constexpr int bits = 8 * Bytes;
  bool has_nan = false;
  for_each_task(inputs.columns, 2, [&](int x, int half) {
    std::uint32_t words[bits] = {};
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      const std::uint32_t key = code.key(entry<Unsigned<Bytes>>(in, x, min(32 * half + i, inputs.rows - 1)));
      has_nan |= code.is_for_floats() && key == 0;
      words[i % bits] += key << i / bits * bits;
    }
    slice(words);
    std::uint32_t missing = 0;
    if (is_missing) {
      const auto sentinel = code.key(static_cast<Unsigned<Bytes>>(is_missing.low));
      missing = ~0U;
#pragma unroll
      for (int b = 0; b < bits; ++b) missing &= sentinel >> b & 1 ? words[b] : ~words[b];
    }
#pragma unroll
    for (int b = 0; b <= bits; ++b) entry<std::uint32_t>(sliced, 2 * x + half, b) = b < bits ? words[b] : missing;
  });
  return __syncthreads_or(has_nan);
}

/// `sliced(k)` has the inputs of the window's slice k.
template <class Sliced>
__device__ void shift_bit(const Tiling& tiling, const Layout& layout, int slices, Sliced sliced, int bit) {
  __syncthreads();
  const auto shift = [&](int x, int k) {
    const uint2 previous = entry<uint2>(sliced(k), x, bit + 1);
    const uint2 current = entry<uint2>(sliced(k), x, bit);
#pragma unroll 2
    for (int y = 0; y < tiling.window_height; ++y) {
      entry<uint2>(layout.shifted, x, y * slices + k) = {__funnelshift_r(previous.x, previous.y, y),
                                                         __funnelshift_r(current.x, current.y, y)};
    }
  };
#pragma unroll 1
  for (int x = static_cast<int>(threadIdx.x); x < tiling.width + tiling.window_width - 1;
       x += static_cast<int>(blockDim.x)) {
    for (int k = 0; k < slices; ++k) shift(x, k);
  }
  __syncthreads();
}

/// What a kernel is asked for. If it has `is_missing`, that is the median of the integers present.
struct Wanted {
  CellParameter mask;
  Ranking job;
  MissingTest is_missing;
};

/// Sets `to_pass` for the lower or `upper` middle of the cells that `layout.shifted` does not mark as missing. Returns
/// the outputs that have any.
__device__ std::uint32_t find_middles(std::uint32_t (&to_pass)[count_digits], const SlicedCells& list,
                                      const std::byte* corner, bool upper) {
  std::uint32_t counts[count_digits];
  for (std::uint32_t& digit : counts) digit = ~0U;
  std::uint32_t any = 0;
#pragma unroll 1
  for (int i = 0; i < list.count;) {
    auto next = [&] {
      const std::uint32_t missing = reinterpret_cast<const uint2*>(corner + list.offsets[i])->y;
      return i++ < list.count ? ~missing : 0;
    };
    any |= add_carry<3>(counts, add_words<3>(counts, next));
  }
  add_carry<0>(counts, upper ? ~0U : 0);
#pragma unroll
  for (int d = 0; d < count_digits; ++d) to_pass[d] = d + 1 < count_digits ? ~counts[d + 1] : ~0U;
  return any;
}

/// Fills this thread's column of `layout.result`. A missing sample disagrees from the start. Unless `sentinel` is -1,
/// the ranks are 0 and 1 for the two middles, and it is the key for an empty window.
template <int Capacity, class Shift>
__device__ void select_bits(const Tiling& tiling, const Layout& layout, const Tile& tile, int bits,
                            const TileRanks& ranks, std::int64_t sentinel, Shift shift) {
  const SlicedCells& list = *shared_at<SlicedCells>(layout.cells);
  const int x = static_cast<int>(threadIdx.x);
  const auto* corner = reinterpret_cast<const std::byte*>(&entry<uint2>(layout.shifted, x, 0));
  std::uint32_t to_pass[count_digits];  // As a complement, so that counting one more than it overflows.
  slice_complements(to_pass, ranks, x < tile.width() ? __funnelshift_lc(~0U, 0, tile.height()) : 0,
                    [&](int y) { return ranks.at(x, y); });
  std::uint32_t has_any = ~0U;
  if (sentinel >= 0) {
    shift(bits);
    if (x < tiling.width) has_any = find_middles(to_pass, list, corner, ranks.rank == 1);
  }
  std::uint32_t agrees[Capacity];
#pragma unroll
  for (int i = 0; i < Capacity; ++i) agrees[i] = i < list.count ? ~0U : 0;

  std::uint32_t chosen = 0;
#pragma unroll 1
  for (int bit = bits - 1; bit >= 0; --bit) {
    shift(bit);
    if (x >= tiling.width) continue;
    std::uint32_t digits[count_digits];
#pragma unroll
    for (int d = 0; d < count_digits; ++d) digits[d] = to_pass[d];
    std::uint32_t enough = 0;
#pragma unroll
    for (int first = 0; first < Capacity; first += group) {
      if (first >= list.count) break;
      int i = first;
      std::uint32_t offsets[4];
      auto next_zero = [&]() -> std::uint32_t {
        if (i >= Capacity) return 0;
        if (i % 4 == 0) load_words<4>(offsets, list.offsets + i);
        const uint2 cell = *reinterpret_cast<const uint2*>(corner + offsets[i % 4]);
        agrees[i] &= ~(cell.x ^ chosen);
        return agrees[i++] & ~cell.y;
      };
      enough |= add_carry<4>(digits, add_words<4>(digits, next_zero));
    }
    chosen = ~enough;
    entry<std::uint32_t>(layout.result, x, bit) = sentinel >> bit & 1 ? chosen : chosen & has_any;
#pragma unroll
    for (int d = 0; d < count_digits; ++d) to_pass[d] = (to_pass[d] & enough) | (digits[d] & chosen);
  }
}

/// Fills the planes `out`.
template <int Bytes, int Capacity, class Sliced>
__device__ void select_samples(const Tiling& tiling, const Layout& layout, const Wanted& wanted, const Tile& tile,
                               bool has_nan, int slices, Sliced sliced) {
  using Word = Unsigned<Bytes>;
  constexpr int bits = 8 * Bytes;
  const int count = shared_at<SlicedCells>(layout.cells)->count;
  if (count == 0)
    return for_each_task(tiling.width, tile_height, [&](int x, int y) { entry<Word>(tiling.out, x, y) = 0; });
  const KeyCode<Bytes> code{tiling.result};
  const std::int64_t sentinel =
      wanted.is_missing ? std::int64_t{code.key(static_cast<Word>(wanted.is_missing.low))} : -1;
  select_in_rounds(code, wanted.job, sentinel >= 0 ? 2 : count, tile, has_nan, [&](const TileRanks& ranks, auto found) {
    select_bits<Capacity>(tiling, layout, tile, bits, ranks, sentinel,
                          [&](int bit) { shift_bit(tiling, layout, slices, sliced, bit); });
    const int x = static_cast<int>(threadIdx.x);
    if (x >= tiling.width) return;
    std::uint32_t words[bits];
#pragma unroll
    for (int b = 0; b < bits; ++b) words[b] = entry<std::uint32_t>(layout.result, x, b);
    slice(words);
#pragma unroll
    for (int y = 0; y < tile_height; ++y)
      found(entry<Word>(tiling.out, x, y), static_cast<Word>(words[y % bits] >> y / bits * bits));
  });
}

constexpr int blocks_for(int capacity) { return capacity <= 32 ? 3 : capacity <= 96 ? 2 : 1; }

template <int Bytes, int Capacity>
__global__ __launch_bounds__(max_threads,
                             blocks_for(Capacity)) void rank_by_bits(const __grid_constant__ Tiling tiling,
                                                                     const __grid_constant__ Layout layout,
                                                                     const __grid_constant__ Wanted wanted) {
  const Tile tile(tiling);
  list_cells(layout, wanted.mask.get(), tiling.window_width, tiling.window_height * layout.repeats);
  tile.load<Bytes>();
  const bool has_nan =
      slice_inputs(tile.inputs(), tiling.in, layout.sliced, KeyCode<Bytes>{tiling.result}, wanted.is_missing);
  select_samples<Bytes, Capacity>(tiling, layout, wanted, Tile(tiling), has_nan, 1, [&](int) { return layout.sliced; });
  Tile(tiling).store<Unsigned<Bytes>, Finish::one>();
}

template <int Bytes>
__global__ __launch_bounds__(max_threads, 1) void rank_of_ring(const __grid_constant__ Tiling tiling,
                                                               const __grid_constant__ Ring ring,
                                                               const __grid_constant__ Layout layout,
                                                               const __grid_constant__ Wanted wanted) {
  const int slices = ring.depth.window;
  list_cells(layout, wanted.mask.get(), tiling.window_width, tiling.window_height * slices);
  int steps_with_nan = 0;
  const auto load = [&](const Tile& tile, const Planes& slot) {
    tile.load<Bytes>();
    const bool has_nan = slice_inputs(tile.inputs(), tiling.in, slot, KeyCode<Bytes>{tiling.result});
    steps_with_nan = has_nan ? slices : max(steps_with_nan - 1, 0);
  };
  march<Unsigned<Bytes>, Finish::one>(tiling, ring, load, [&](const Tile& tile, Slots slots) {
    select_samples<Bytes, max_sliced_cells>(tiling, layout, wanted, tile, steps_with_nan > 0, slices,
                                            [&](int k) { return slots[k]; });
  });
}

template <int Bytes>
auto kernel_for(int cells) {
  return cells <= 32   ? rank_by_bits<Bytes, 32>
         : cells <= 96 ? rank_by_bits<Bytes, 96>
                       : rank_by_bits<Bytes, max_sliced_cells>;
}

bool start(const Ranking& job, const MissingTest& is_missing, Call& call) {
  const int bytes = size_of(job.stencil.src.type);
  Layout layout{};
  Stencil stencil = job.stencil;
  if (has_equal_slices(stencil)) {
    layout.repeats = std::exchange(stencil.depth, nullptr)->window;
    stencil.window.height /= layout.repeats;
  }
  const int width = for_card(rank_tunings, call.card()).sliced_tile_width;
  const TileShape shape{{width, tile_height, width}, 32, tile_height, max_threads};
  const auto lay_out = [&](Tiling& t) {
    const int columns = t.width + t.window_width - 1;
    t.in = t.take(columns * bytes, t.height + t.window_height - 1);
    layout.shifted =
        t.take(columns * static_cast<int>(sizeof(uint2)), static_cast<int>(stencil.window.height), t.in.offset);
    t.spare_at(t.in.offset);
    layout.result = t.take(4 * t.width, 8 * bytes);
    t.out = t.take_out();
    layout.cells = t.take_bytes(sizeof(SlicedCells));
    layout.sliced = t.take(columns * static_cast<int>(sizeof(uint2)), 8 * bytes + (is_missing ? 2 : 1));
  };
  const auto wanted = [&] { return Wanted{{call, job.mask}, job, is_missing}; };
  const Lanes lanes = Lanes::as_stored(stencil);
  if (stencil.depth != nullptr) {
    const auto plan = plan_ring(stencil, lanes, call.card(), shape, [&](Tiling& t, Ring& ring) {
      lay_out(t);
      ring.take_slots(t, layout.sliced);
    });
    const auto kernel = bytes == 1 ? rank_of_ring<1> : bytes == 2 ? rank_of_ring<2> : rank_of_ring<4>;
    if (plan) launch_tiles(call, kernel, plan->tiling, plan->ring, layout, wanted());
    return plan.has_value();
  }
  const auto tiling = plan_tiles(stencil, lanes, call.card(), shape, lay_out);
  if (!tiling) return false;
  const auto kernel = (bytes == 1 ? kernel_for<1> : bytes == 2 ? kernel_for<2> : kernel_for<4>)(job.most_cells());
  launch_tiles(call, kernel, *tiling, layout, wanted());
  return true;
}

}  // namespace

bool rank_by_bit_slices(const Ranking& job, Call& call) { return start(job, {}, call); }

bool median_of_present_by_bit_slices(const OfPresent<Ranking>& job, Call& call) {
  return start(job, job.absence.is_missing, call);
}

}  // namespace tamis::detail::gpu
