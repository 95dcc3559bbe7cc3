// Any rank of any mask of up to 225 cells, or with a depth 1,536, one bit of the result at a time, for 32 outputs an
// instruction.
//
// A thread has a column of 32 outputs, one to a bit. For each cell it keeps a word that says for which of them that
// cell still agrees with the result so far. Counting those whose next bit is 0 decides the result's. That is four
// logic instructions and a read for each cell and bit; limited by those instructions and their latency. A window with a
// depth keeps its sliced inputs in a ring, and several threads share its cells.
#include <bit>
#include <cstddef>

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

// Where threads share a column: the most cells of one, and the digits of its count and of their total.
constexpr int most_in_a_share = max_sliced_cells_in_depth / (max_tile_threads / 32);
constexpr int share_digits = std::bit_width(unsigned{most_in_a_share});
constexpr int total_digits = std::bit_width(unsigned{max_sliced_cells_in_depth});

struct SlicedCells {
  static int bytes_for(int cells) { return offsetof(SlicedCells, offsets) + round_up(cells, group) * sizeof(int); }

  int count;
  alignas(16) int offsets[max_sliced_cells_in_depth];  ///< Into `Layout::shifted`; 0 past the last.
};

struct Layout {
  Planes sliced;   ///< Row b has bit b of each input column, 64 rows to an entry; then which are missing.
  Planes shifted;  ///< Row y has the previous bit and the current one of each column, 32 rows from y on.
  Planes result;   ///< Row b has bit b of each column of outputs.
  Planes counts;   ///< In a ring: rows for the digits of the cells still to pass, and then of each share's count.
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

/// A key is sliced so many bits at a time.
constexpr int word_bits(int bytes) { return std::min(8 * bytes, 32); }

/// Fills `sliced`, and says whether the tile has a NaN. Keys of 64 bits have no missing value here.
template <int Bytes>
__device__ bool slice_inputs(const Patch& inputs, const Planes& in, const Planes& sliced, KeyCode<Bytes> code,
                             const MissingTest& is_missing = {}) {
  constexpr int bits = word_bits(Bytes);
  bool has_nan = false;
  for_each_task(inputs.columns, 2 * 8 * Bytes / bits, [&](int x, int task) {
    const int half = Bytes == 8 ? task % 2 : task;
    const int first_bit = Bytes == 8 ? task / 2 * bits : 0;
    std::uint32_t words[bits] = {};
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      const auto key = code.key(entry<Unsigned<Bytes>>(in, x, min(32 * half + i, inputs.rows - 1)));
      has_nan |= code.is_for_floats() && key == 0;
      words[i % bits] += static_cast<std::uint32_t>(key >> first_bit) << i / bits * bits;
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
    for (int b = 0; b < bits; ++b) entry<std::uint32_t>(sliced, 2 * x + half, first_bit + b) = words[b];
    if (first_bit == 0) entry<std::uint32_t>(sliced, 2 * x + half, 8 * Bytes) = missing;
  });
  return __syncthreads_or(has_nan);
}

/// Fills the rows of `layout.shifted` for one column of slice `k`, which is `sliced`.
__device__ void shift_column(const Tiling& tiling, const Layout& layout, const Planes& sliced, int x, int k, int slices,
                             int bit) {
  const uint2 previous = entry<uint2>(sliced, x, bit + 1);
  const uint2 current = entry<uint2>(sliced, x, bit);
#pragma unroll 2
  for (int y = 0; y < tiling.window_height; ++y) {
    entry<uint2>(layout.shifted, x, y * slices + k) = {__funnelshift_r(previous.x, previous.y, y),
                                                       __funnelshift_r(current.x, current.y, y)};
  }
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

/// A thread's cells, and for each the outputs for which it agrees with the bits of the result so far.
template <int Capacity>
class Candidates {
 public:
  __device__ Candidates(const std::byte* corner, const int* offsets, int count)
      : corner_(corner), offsets_(offsets), count_(count) {
#pragma unroll
    for (int i = 0; i < Capacity; ++i) agrees_[i] = i < count ? ~0U : 0;
  }

  /// Drops those whose previous bit was not the `chosen`, and adds the others whose current bit is 0 to `digits`.
  /// Returns the carry out of those.
  template <int Digits>
  __device__ std::uint32_t count_zeros(std::uint32_t (&digits)[Digits], std::uint32_t chosen) {
    std::uint32_t carry = 0;
#pragma unroll
    for (int first = 0; first < Capacity; first += group) {
      if (first >= count_) break;
      int i = first;
      std::uint32_t offsets[4];
      auto next_zero = [&]() -> std::uint32_t {
        if (i >= Capacity) return 0;
        if (i % 4 == 0) load_words<4>(offsets, offsets_ + i);
        const uint2 cell = *reinterpret_cast<const uint2*>(corner_ + offsets[i % 4]);
        agrees_[i] &= ~(cell.x ^ chosen);
        return agrees_[i++] & ~cell.y;
      };
      carry |= add_carry<4>(digits, add_words<4>(digits, next_zero));
    }
    return carry;
  }

 private:
  const std::byte* corner_;
  const int* offsets_;
  int count_;
  std::uint32_t agrees_[Capacity];
};

/// Fills this thread's column of `layout.result`. A missing sample disagrees from the start. Unless `sentinel` is -1,
/// the ranks are 0 and 1 for the two middles, and it is the key for an empty window.
template <int Capacity>
__device__ void select_bits(const Tiling& tiling, const Layout& layout, const Tile& tile, int bits,
                            const TileRanks& ranks, std::int64_t sentinel) {
  const auto shift = [&](int bit) {
    __syncthreads();
#pragma unroll 1
    for (int x = static_cast<int>(threadIdx.x); x < tiling.width + tiling.window_width - 1;
         x += static_cast<int>(blockDim.x))
      shift_column(tiling, layout, layout.sliced, x, 0, 1, bit);
    __syncthreads();
  };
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
  Candidates<Capacity> candidates(corner, list.offsets, list.count);

  std::uint32_t chosen = 0;
#pragma unroll 1
  for (int bit = bits - 1; bit >= 0; --bit) {
    shift(bit);
    if (x >= tiling.width) continue;
    std::uint32_t digits[count_digits];
#pragma unroll
    for (int d = 0; d < count_digits; ++d) digits[d] = to_pass[d];
    const std::uint32_t enough = candidates.count_zeros(digits, chosen);
    chosen = ~enough;
    entry<std::uint32_t>(layout.result, x, bit) = sentinel >> bit & 1 ? chosen : chosen & has_any;
#pragma unroll
    for (int d = 0; d < count_digits; ++d) to_pass[d] = (to_pass[d] & enough) | (digits[d] & chosen);
  }
}

/// The same, where each tile's width of threads counts a share of the cells, and the first adds those counts up.
__device__ void select_bits_in_shares(const Tiling& tiling, const Layout& layout, const Tile& tile, int bits,
                                      const TileRanks& ranks, Slots slots) {
  const int slices = slots.ring.depth.window;
  const SlicedCells& list = *shared_at<SlicedCells>(layout.cells);
  const int share = small_quotient(static_cast<int>(threadIdx.x), tiling.width);
  const int x = static_cast<int>(threadIdx.x) - share * tiling.width;
  const int each = round_up(ceil_div(list.count, small_quotient(tiling.threads, tiling.width)), group);
  const int shares = ceil_div(list.count, each);
  const auto to_pass = [&](int d) -> std::uint32_t& { return entry<std::uint32_t>(layout.counts, x, d); };
  const auto count_of = [&](int s, int d) -> std::uint32_t& { return to_pass(total_digits + s * share_digits + d); };
  if (share == 0) {
    std::uint32_t digits[total_digits];
    slice_complements(digits, ranks, x < tile.width() ? __funnelshift_lc(~0U, 0, tile.height()) : 0,
                      [&](int y) { return ranks.at(x, y); });
#pragma unroll
    for (int d = 0; d < total_digits; ++d) to_pass(d) = digits[d];
  }
  const auto decide = [&](int bit) {
    std::uint32_t digits[total_digits];
#pragma unroll
    for (int d = 0; d < total_digits; ++d) digits[d] = to_pass(d);
    std::uint32_t enough = 0;
#pragma unroll 2
    for (int s = 0; s < shares; ++s) enough |= add_sliced<share_digits>(digits, [&](int d) { return count_of(s, d); });
    entry<std::uint32_t>(layout.result, x, bit) = ~enough;
#pragma unroll
    for (int d = 0; d < total_digits; ++d) to_pass(d) = (to_pass(d) & enough) | (digits[d] & ~enough);
  };

  Candidates<most_in_a_share> candidates(reinterpret_cast<const std::byte*>(&entry<uint2>(layout.shifted, x, 0)),
                                         list.offsets + share * each, min(list.count - share * each, each));
  __syncthreads();
#pragma unroll 1
  for (int bit = bits - 1; bit >= 0; --bit) {
    for_each_task(tiling.width + tiling.window_width - 1, slices,
                  [&](int column, int k) { shift_column(tiling, layout, slots[k], column, k, slices, bit); });
    __syncthreads();
    if (share < shares) {
      std::uint32_t digits[share_digits] = {};
      candidates.count_zeros(digits, bit == bits - 1 ? 0 : entry<std::uint32_t>(layout.result, x, bit + 1));
#pragma unroll
      for (int d = 0; d < share_digits; ++d) count_of(share, d) = digits[d];
    }
    __syncthreads();
    if (share == 0) decide(bit);
  }
}

/// Fills the planes `out`. `select(ranks, sentinel)` is one of the two above.
template <int Bytes, class Select>
__device__ void select_samples(const Tiling& tiling, const Layout& layout, const Wanted& wanted, const Tile& tile,
                               bool has_nan, Select select) {
  using Word = Unsigned<Bytes>;
  constexpr int bits = word_bits(Bytes);
  const int count = shared_at<SlicedCells>(layout.cells)->count;
  if (count == 0)
    return for_each_task(tiling.width, tile_height, [&](int x, int y) { entry<Word>(tiling.out, x, y) = 0; });
  const KeyCode<Bytes> code{tiling.result};
  const std::int64_t sentinel =
      wanted.is_missing ? static_cast<std::int64_t>(code.key(static_cast<Word>(wanted.is_missing.low))) : -1;
  select_in_rounds(code, wanted.job, sentinel >= 0 ? 2 : count, tile, has_nan, [&](const TileRanks& ranks, auto found) {
    select(ranks, sentinel);
    const int x = static_cast<int>(threadIdx.x);
    if (x >= tiling.width) return;
    std::uint32_t words[8 * Bytes / bits][bits];
#pragma unroll
    for (int b = 0; b < 8 * Bytes; ++b) words[b / bits][b % bits] = entry<std::uint32_t>(layout.result, x, b);
#pragma unroll
    for (auto& part : words) slice(part);
#pragma unroll
    for (int y = 0; y < tile_height; ++y) {
      auto key = static_cast<Word>(words[0][y % bits] >> y / bits * bits);
      if constexpr (Bytes == 8) key |= Word{words[1][y]} << 32;
      found(entry<Word>(tiling.out, x, y), key);
    }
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
  select_samples<Bytes>(tiling, layout, wanted, Tile(tiling), has_nan,
                        [&](const TileRanks& ranks, std::int64_t sentinel) {
                          select_bits<Capacity>(tiling, layout, Tile(tiling), 8 * Bytes, ranks, sentinel);
                        });
  Tile(tiling).store<Unsigned<Bytes>, Finish::one>();
}

template <int Bytes>
__global__ __launch_bounds__(max_tile_threads, 1) void rank_of_ring(const __grid_constant__ Tiling tiling,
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
    select_samples<Bytes>(tiling, layout, wanted, tile, steps_with_nan > 0, [&](const TileRanks& ranks, std::int64_t) {
      select_bits_in_shares(tiling, layout, tile, 8 * Bytes, ranks, slots);
    });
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
  if (has_equal_slices(stencil) && job.most_cells() <= max_sliced_cells && bytes <= 4 &&
      stencil.window.area() <= UINT16_MAX) {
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
    layout.cells = t.take_bytes(SlicedCells::bytes_for(job.most_cells()));
    layout.sliced = t.take(columns * static_cast<int>(sizeof(uint2)), 8 * bytes + (is_missing ? 2 : 1));
  };
  const auto wanted = [&] { return Wanted{{call, job.mask}, job, is_missing}; };
  const Lanes lanes = Lanes::as_stored(stencil);
  if (stencil.depth != nullptr) {
    const int shares = ceil_div(job.most_cells(), most_in_a_share);
    const int threads = std::max(max_threads, 32 * shares);
    TileShape shared{{std::min(width, threads / shares / 32 * 32), tile_height, threads}, 32, tile_height};
    shared.resident_blocks = 1;
    const auto plan = plan_ring(stencil, lanes, call.card(), shared, [&](Tiling& t, Ring& ring) {
      lay_out(t);
      ring.take_slots(t, layout.sliced);
      layout.counts = t.take(4 * t.width, total_digits + t.threads / t.width * share_digits);
      // Several planes may leave each too few threads. Such a tiling is turned down, by making it too large.
      if (t.threads < shares * t.width) t.take_bytes(call.card().shared_bytes);
    });
    const auto kernel = bytes == 1   ? rank_of_ring<1>
                        : bytes == 2 ? rank_of_ring<2>
                        : bytes == 4 ? rank_of_ring<4>
                                     : rank_of_ring<8>;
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
