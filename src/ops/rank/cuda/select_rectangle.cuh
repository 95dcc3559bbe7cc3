// For each output of a 64x64 tile, finds the input of a given rank in its rectangular window.
//
// An input is in a window if it is in its columns and in its rows. So take the ordered list of inputs, and for each
// output column and each output row a bit vector that says which of them it reaches. How many of a stretch of the list
// lie in a window is then the popcount of two vectors' AND, and for all outputs at once that is a product of binary
// matrices, which a tensor core does for 256 inputs and 128 outputs in one instruction.
#pragma once

#include "ops/rank/cuda/order.cuh"
#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

inline constexpr int select_side = 64;

/// Transposes the 32x32 bits of which each lane of a warp holds a row.
inline __device__ std::uint32_t transpose_bits(std::uint32_t row) {
  std::uint32_t low_bits = 0x0000'ffff;
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2, low_bits ^= low_bits << distance) {
    const bool lower = threadIdx.x & distance;
    const std::uint32_t other = __shfl_xor_sync(whole_warp, row, distance);
    const std::uint32_t keep = lower ? ~low_bits : low_bits;
    if (distance == 16)
      row = __byte_perm(row, other, lower ? 0x3276 : 0x5410);
    else if (distance == 8)
      row = __byte_perm(row, other, lower ? 0x3715 : 0x6240);
    else
      row = (row & keep) | (__funnelshift_l(other, other, lower ? 32 - distance : distance) & ~keep);
  }
  return row;
}

/// `Mma` is for cards that `has_binary_mma`. The others count with plain instructions.
template <bool Mma>
class RectangleSelector {
 public:
  static constexpr int bucket_words = 8;
  static constexpr int chunk_words = 4 * order_warps;  ///< The vectors are built a chunk of the list at a time.
  static constexpr int buckets = chunk_words / bucket_words;
  static constexpr int pitch = chunk_words + bucket_words;

  static int shared_bytes(Size /*window*/) { return 2 * select_side * pitch * 4; }

  __device__ RectangleSelector(std::uint32_t* memory, const Tiling& tiling)
      : columns_(memory),
        rows_(memory + select_side * pitch),
        width_(tiling.window_width),
        height_(tiling.window_height) {}

  [[nodiscard]] __device__ int cells() const { return width_ * height_; }

  /// Calls `found(x, y, spot)` for each output, always from the same thread. A warp has 16x16 outputs, a thread 8.
  template <class Bits, class Found>
  __device__ void select(const Spot<Bits>* list, int count, int outputs_across, int outputs_down,
                         const TileRanks& ranks, Found found) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
    const int left = static_cast<int>(threadIdx.x / 32 % 4 * 16);
    const int top = static_cast<int>(threadIdx.x / 128 * 16);
    const auto x_of = [&](int i) { return left + i / 4 * 8 + lane % 4 * 2 + i % 2; };
    const auto y_of = [&](int i) { return top + i / 2 % 2 * 8 + lane / 4; };
    int passed[8];  // Members so far, less those to the answer: negative until the output has it.
#pragma unroll
    for (int i = 0; i < 8; ++i)
      passed[i] = x_of(i) < outputs_across && y_of(i) < outputs_down ? ~ranks.at(x_of(i), y_of(i)) : 0;

    bool searching = true;
    for (int first = 0;; first += 32 * chunk_words) {
      build_vectors(list + first, count - first);
      __syncthreads();
      if (__any_sync(whole_warp, searching)) {
        // The count before a bucket, and its number. As unsigned, the greatest is the last that is negative.
        std::uint32_t hits[8] = {};
#pragma unroll 2
        for (int bucket = 0; bucket < buckets; ++bucket) {
#pragma unroll
          for (int i = 0; i < 8; ++i) hits[i] = max(hits[i], static_cast<std::uint32_t>(passed[i] * buckets + bucket));
          count_bucket(passed, left, top, bucket);
        }
        searching = false;
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          const int hit = static_cast<int>(hits[i]);
          searching |= passed[i] < 0;
          if (hit < 0 && passed[i] >= 0)
            found(x_of(i), y_of(i),
                  list[first + find_in_bucket(x_of(i), y_of(i), hit & (buckets - 1), ~hit / buckets)]);
        }
      }
      if (!__syncthreads_or(searching)) return;
    }
  }

 private:
  /// Bit i says whether the window of output `first` + i, `length` long, holds input `at`.
  static __device__ std::uint32_t reach(int at, int first, int length) {
    const auto below = [](int bits) { return __funnelshift_lc(~0U, 0, max(bits, 0)); };
    return below(at - first + 1) & ~below(at - first + 1 - length);
  }

  template <class Bits>
  __device__ void build_vectors(const Spot<Bits>* list, int count) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
    const int word = static_cast<int>(threadIdx.x / 32 * 4);
    int x[4];
    int y[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int index = 32 * (word + i) + lane;
      const Spot<Bits> spot = list[min(index, count - 1)];
      x[i] = index < count ? spot.x() : -1;
      y[i] = spot.y();
    }
#pragma unroll 1
    for (int first = 0; first < select_side; first += 32) {
      std::uint32_t words[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) words[i] = transpose_bits(reach(x[i], first, width_));
      store_words<4>(columns_ + (first + lane) * pitch + word, words);
#pragma unroll
      for (int i = 0; i < 4; ++i) words[i] = transpose_bits(reach(y[i], first, height_));
      store_words<4>(rows_ + (first + lane) * pitch + word, words);
    }
  }

  /// Adds to each output's count those of a bucket's inputs that are in its window.
  __device__ void count_bucket(int (&inside)[8], int left, int top, int bucket) const {
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 900
    if (Mma) return count_by_mma(inside, left, top, bucket);
#endif
    count_by_words(inside, left, top, bucket);
  }

  __device__ void count_by_mma(int (&inside)[8], int left, int top, int bucket) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
    const int offset = lane / 4 * pitch + bucket * bucket_words + lane % 4 * 2;
    std::uint32_t rows[4];
    load_words<2>(rows, rows_ + top * pitch + offset);
    load_words<2>(rows + 2, rows_ + (top + 8) * pitch + offset);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      std::uint32_t columns[2];
      load_words<2>(columns, columns_ + (left + 8 * half) * pitch + offset);
      int* sums = inside + 4 * half;
      asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
          : "r"(rows[0]), "r"(rows[2]), "r"(rows[1]), "r"(rows[3]), "r"(columns[0]), "r"(columns[1]));
    }
  }

  __device__ void count_by_words(int (&inside)[8], int left, int top, int bucket) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      std::uint32_t members[bucket_words];
      members_of(members, left + i / 4 * 8 + lane % 4 * 2 + i % 2, top + i / 2 % 2 * 8 + lane / 4, bucket);
      for (const std::uint32_t word : members) inside[i] += __popc(word);
    }
  }

  __device__ void members_of(std::uint32_t (&members)[bucket_words], int x, int y, int bucket) const {
    std::uint32_t in_rows[bucket_words];
    load_words<bucket_words>(members, columns_ + x * pitch + bucket * bucket_words);
    load_words<bucket_words>(in_rows, rows_ + y * pitch + bucket * bucket_words);
#pragma unroll
    for (int i = 0; i < bucket_words; ++i) members[i] &= in_rows[i];
  }

  /// Where in the chunk the window's member number `index` of this bucket is.
  [[nodiscard]] __device__ int find_in_bucket(int x, int y, int bucket, int index) const {
    std::uint32_t members[bucket_words];
    members_of(members, x, y, bucket);
    int position = 32 * bucket_words * bucket;
#pragma unroll
    for (int words = bucket_words / 2; words > 0; words /= 2) {
      int before = 0;
#pragma unroll
      for (int i = 0; i < words; ++i) before += __popc(members[i]);
      const bool later = index >= before;
#pragma unroll
      for (int i = 0; i < words; ++i) members[i] = later ? members[words + i] : members[i];
      if (later) index -= before, position += 32 * words;
    }
#pragma unroll
    for (int bits = 16; bits > 0; bits /= 2) {
      const int before = __popc(members[0] & ((1U << bits) - 1));
      if (index >= before) index -= before, position += bits, members[0] >>= bits;
    }
    return position;
  }

  std::uint32_t* columns_;
  std::uint32_t* rows_;
  int width_;
  int height_;
};

}  // namespace tamis::detail::gpu
