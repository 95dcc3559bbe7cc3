// Bytes under any mask, on the binary tensor cores. A result is at least t if too few samples of its window lie below
// t, and those counts are a product of the mask's bits with the bits of the comparison.
//
// A warp takes 16x16 outputs, and holds their inputs as planes of bits. It quarters the range of values again and
// again, but only where some output lies. So its time goes by the number of different results, which is small, since
// neighbours share most of their windows. Limited by instruction issue.
#include "cuda/cells.hpp"
#include "cuda/warp.cuh"
#include "ops/rank/cuda/keys.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/sliced.cuh"
#include "ops/rank/cuda/words.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int side = 16;
constexpr int max_threads = 384;
constexpr int input_rows = side + most_threshold_window.height - 1;
constexpr int mask_rows = round_up(most_threshold_window.height, 8);

/// A warp's comparison with one threshold, row by row.
using Comparison = std::uint32_t[2 * (side + mask_rows)];

struct Memory {
  std::uint64_t mask[mask_rows];
  Comparison below[max_threads / 32][3];
};

/// Two 16-bit lanes, which are all ones where those numbers are negative.
__device__ std::uint32_t signs_of(int low, int high) {
  std::uint32_t signs = 0;
  asm("prmt.b32 %0, %1, %2, 0xffbb;" : "=r"(signs) : "r"(low), "r"(high));
  return signs;
}

__device__ std::uint32_t blend(std::uint32_t bits, std::uint32_t if_set, std::uint32_t otherwise) {
  return (bits & if_set) | (~bits & otherwise);
}

/// Lane 4g + t has words t and t + 4 of the masks for columns g and g + 8, and of the inputs for row g. It gets those
/// columns' counts for rows 2t and 2t + 1.
__device__ void add_common_bits([[maybe_unused]] int* counts, [[maybe_unused]] const std::uint32_t* masks,
                                [[maybe_unused]] const std::uint32_t* inputs) {
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 900
  asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+r"(counts[0]), "+r"(counts[2]), "+r"(counts[1]), "+r"(counts[3])
      : "r"(masks[0]), "r"(masks[1]), "r"(masks[2]), "r"(masks[3]), "r"(inputs[0]), "r"(inputs[1]));
#endif
}

/// A row of a warp's inputs is `Words` words of bits, and the mask takes `Steps` products of 8 / `Words` rows each.
template <int Words, int Steps>
class Search {
 public:
  explicit __device__ Search(Memory& memory) : below_(memory.below[(threadIdx.y * blockDim.x + threadIdx.x) / 32]) {
#pragma unroll
    for (int i = 0; i < 4 * Steps; ++i) {
      const std::uint64_t row = memory.mask[i / 2 / Words * 4 + lane() % 4];
      masks_[i] = static_cast<std::uint32_t>(row << (lane() / 4 * 2 + i % 2) >> i / 2 % Words * 32);
      asm("" : "+r"(masks_[i]));  // Or else it is shifted again for each product.
    }
  }

  /// Takes the inputs from `corner` on, whose keys are their bits with `flips`.
  __device__ void slice_inputs(const std::byte* corner, int pitch, int rows, std::uint32_t flips) {
#pragma unroll
    for (int k = 0; k < shares; ++k) {
      const int word = 32 * k + lane();
      std::uint32_t bytes[8];
      load_words<8>(bytes, corner + min(word / Words, rows - 1) * pitch + word % Words * 32);
#pragma unroll
      for (int w = 0; w < 8; ++w) planes_[k][w] = gather_word<1>(bytes, [&](int i) { return 8 * i + w; });
      slice(planes_[k]);
      planes_[k][7] ^= flips;
      present_[k] = ~0U;
    }
  }

  /// Leaves out the inputs that have this key, and counts the others in each of the lane's windows.
  __device__ void leave_out(std::uint32_t key, int (&counts)[8]) {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < shares; ++k) {
      present_[k] = 0;
#pragma unroll
      for (int b = 0; b < 8; ++b) present_[k] |= key >> b & 1 ? ~planes_[k][b] : planes_[k][b];
      below_[0][32 * k + lane()] = present_[k];
    }
    __syncwarp();
    for (int& count : counts) count = 0;
    add_members(below_[0], counts);
  }

  /// The keys of the lane's outputs, in pairs. `rank_of(i)` is the rank that one wants.
  template <class RankOf>
  __device__ void find(RankOf rank_of, std::uint32_t (&keys)[4]) {
#pragma unroll
    for (int i = 0; i < 8; ++i) starts_[i] = ~rank_of(i), keys[i / 2] = 0;
    Threshold least{{}, 4 * 32 * ~0U};
    Threshold beyond{{}, 0};
#pragma unroll
    for (int k = 0; k < shares; ++k) beyond.below[k] = present_[k];
    quarter<6>(0, least, beyond, keys);
  }

  /// Where the lane's output `i` is among the warp's.
  static __device__ int x_of(int i) { return lane() / 4 * 2 + i % 2; }
  static __device__ int y_of(int i) { return i / 4 * 8 + lane() % 4 * 2 + i / 2 % 2; }

 private:
  static constexpr int shares = ceil_div(std::min(side + 8 * Steps / Words, int{input_rows}) * Words, 32);

  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }

  struct Threshold {
    std::uint32_t below[shares];  ///< The lane's share of the inputs that are less.
    /// Stands for the outputs that are not less. Two tallies are the same just if no output lies between.
    std::uint32_t tally;
  };

  /// Adds how many of the bits are in each of the lane's windows.
  __device__ void add_members(const Comparison& bits, int (&counts)[8]) const {
    std::uint32_t inputs[2 * Steps + 2 * Words];
#pragma unroll
    for (int i = 0; i < 2 * Steps + 2 * Words; i += Words)
      load_words<Words>(inputs + i, bits + (lane() / 4 + lane() % 4) * Words + 4 * i);
#pragma unroll
    for (int i = 0; i < 2 * Steps; ++i)
      add_common_bits(counts + i % 2 * 4, masks_ + i / 2 * 4, inputs + i / 2 * 2 + i % 2 * 2 * Words);
  }

  /// For each pair of the lane's outputs, all ones where too few samples of the window are among the bits.
  __device__ void too_few_among(const Comparison& bits, std::uint32_t (&pairs)[4]) const {
    int counts[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) counts[i] = starts_[i];
    add_members(bits, counts);
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) pairs[pair] = signs_of(counts[2 * pair], counts[2 * pair + 1]);
  }

  /// Raises the keys to those of the outputs that lie among the 4 x 2^`Bit` values from `first` on. That is in both
  /// lanes of a pair.
  template <int Bit>
  __device__ void quarter(std::uint32_t first, Threshold low, const Threshold& high, std::uint32_t (&keys)[4]) const {
    constexpr std::uint32_t step = 0x1'0001 << Bit;
    Threshold inner[3];
    __syncwarp();
#pragma unroll
    for (int k = 0; k < shares; ++k) {
      inner[1].below[k] = blend(planes_[k][Bit + 1], low.below[k], high.below[k]);
      inner[0].below[k] = blend(planes_[k][Bit], low.below[k], inner[1].below[k]);
      inner[2].below[k] = blend(planes_[k][Bit], inner[1].below[k], high.below[k]);
#pragma unroll
      for (int j = 0; j < 3; ++j) below_[j][32 * k + lane()] = inner[j].below[k];
    }
    __syncwarp();
    std::uint32_t highest[4] = {};
#pragma unroll
    for (int j = 0; j < 3; ++j) {
      std::uint32_t reached[4];
      too_few_among(below_[j], reached);
#pragma unroll
      for (int pair = 0; pair < 4; ++pair) highest[pair] = blend(reached[pair], first + (j + 1) * step, highest[pair]);
      if constexpr (Bit > 0)
        inner[j].tally = sum_in_warp<std::uint32_t>(reached[0] + reached[1] + reached[2] + reached[3]);
    }
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) keys[pair] = __vmaxu2(keys[pair], highest[pair]);
    if constexpr (Bit > 0) {
#pragma unroll 1
      for (; low.tally != high.tally; first += step) {
        if (low.tally != inner[0].tally) quarter<Bit - 2>(first, low, inner[0], keys);
        low = inner[0], inner[0] = inner[1], inner[1] = inner[2], inner[2] = high;
      }
    }
  }

  std::uint32_t masks_[4 * Steps];
  std::uint32_t planes_[shares][8];
  std::uint32_t present_[shares];
  int starts_[8];  ///< Each count starts at the complement of its rank.
  Comparison* below_;
};

/// `SkipsMissing` gives the median of the samples whose key is not `sentinel`.
template <int Words, int Steps, bool SkipsMissing>
__global__ __launch_bounds__(max_threads,
                             Steps <= 3 ? 2 : 1) void rank_by_counts(const __grid_constant__ Tiling tiling,
                                                                     const __grid_constant__ Ranking job,
                                                                     const __grid_constant__ CellParameter cells,
                                                                     std::uint32_t sentinel) {
  Memory& memory = *shared_at<Memory>(0);
  const Cells mask = cells.get();
  const int lane = static_cast<int>(threadIdx.x % 32);
  for (unsigned y = threadIdx.x / 32; y < mask_rows && threadIdx.y == 0; y += blockDim.x / 32) {
    const auto bits_from = [&](int x) -> std::uint64_t {
      return __ballot_sync(whole_warp, x < tiling.window_width && y < tiling.window_height && mask.is_set(x, y));
    };
    const std::uint64_t row = bits_from(lane) | bits_from(lane + 32) << 32;
    if (lane == 0) memory.mask[y] = row;
  }
  const Tile tile(tiling);
  tile.load<1>();

  const int count = sum_in_warp<std::uint32_t>(__popcll(memory.mask[lane]) +
                                               (lane + 32 < mask_rows ? __popcll(memory.mask[lane + 32]) : 0));
  const Ranks ranks = SkipsMissing ? Ranks{0, 1} : job.ranks(count);
  const WordOps<std::uint16_t> pairs{tiling.result, tiling.rounding};
  Search<Words, Steps> search(memory);
  for_each_task(32 * ceil_div(tile.width(), side), ceil_div(tile.height(), side), [&](int task, int down) {
    const int left = task / 32 * side;
    const int top = down * side;
    search.slice_inputs(my_plane(tiling.in) + top * tiling.in.pitch + left, tiling.in.pitch,
                        side + tiling.window_height - 1, pairs.zero() != 0 ? ~0U : 0);
    [[maybe_unused]] int present[8];
    if constexpr (SkipsMissing) search.leave_out(sentinel, present);
    std::uint32_t results[4] = {pairs.zero(), pairs.zero(), pairs.zero(), pairs.zero()};
#pragma unroll 1
    for (int rank = ranks.low; rank <= ranks.high && count > 0; ++rank) {
      const TileRanks wanted = TileRanks::of(rank, job.counts, corner_of(tile));
      std::uint32_t keys[4];
      search.find(
          [&](int i) {
            if constexpr (SkipsMissing) return (present[i] - 1 + rank) >> 1;  // With none, no threshold has too few.
            return wanted.at(min(left + search.x_of(i), tile.width() - 1),
                             min(top + search.y_of(i), tile.height() - 1));
          },
          keys);
#pragma unroll
      for (int i = 0; i < 4; ++i) results[i] = rank == ranks.low ? keys[i] : pairs.mean(results[i], keys[i]);
    }
#pragma unroll
    for (int i = 0; i < 8 && SkipsMissing; ++i) {
      if (present[i] == 0) results[i / 2] = __byte_perm(results[i / 2], sentinel, i % 2 == 0 ? 0x3254 : 0x5410);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      std::byte* out = my_plane(tiling.out) + (top + search.y_of(2 * i)) * tiling.out.pitch + left + search.x_of(0);
      *reinterpret_cast<std::uint16_t*>(out) = __byte_perm(results[i] ^ pairs.zero(), 0, 0x20);
    }
  });
  Tile(tiling).store<std::uint8_t, Finish::one>();
}

template <bool SkipsMissing>
bool start(const Ranking& job, std::uint32_t sentinel, Call& call) {
  const auto [width, height] = job.stencil.window;
  const int words = width <= side + 1 && height <= 24 ? 1 : 2;
  const TileSize size = for_card(rank_tunings, call.card()).threshold_tile;
  const auto tiling = plan_tiles(job.stencil, Lanes::as_stored(job.stencil), call.card(),
                                 {size, side, side, max_threads}, [&](Tiling& t) {
                                   t.take_bytes(sizeof(Memory));
                                   t.take_in_and_out(32 * words - side - (t.window_width - 1));
                                 });
  if (!tiling) return false;
  const auto kernel = words == 1
                          ? (height <= 16 ? rank_by_counts<1, 2, SkipsMissing> : rank_by_counts<1, 3, SkipsMissing>)
                          : (height <= 24 ? rank_by_counts<2, 6, SkipsMissing> : rank_by_counts<2, 9, SkipsMissing>);
  launch_tiles(call, kernel, *tiling, job, CellParameter(call, job.mask), sentinel);
  return true;
}

}  // namespace

bool rank_by_thresholds(const Ranking& job, Call& call) { return start<false>(job, 0, call); }

bool median_of_present_by_thresholds(const OfPresent<Ranking>& job, Call& call) {
  return start<true>(job, job.absence.is_missing.low ^ (job.stencil.src.type == Type::i8 ? 0x80 : 0), call);
}

}  // namespace tamis::detail::gpu
