// For each output of a 64x64 tile, finds the input of a given rank under any mask.
//
// Which of 32 outputs in a row reach an input is 32 bits of a mask row. A thread goes through the ordered list and
// counts those bits for all 32 at once, in counters that are sliced: one word for each binary digit.
#pragma once

#include "ops/rank/cuda/select_rectangle.cuh"
#include "ops/rank/cuda/sliced.cuh"

namespace tamis::detail::gpu {

class MaskSelector {
 public:
  static int shared_bytes(Size window) {
    return 4 * (table_offset + table_words(static_cast<int>(window.width), static_cast<int>(window.height)));
  }

  /// Builds a table of the mask's rows, reversed and with a tile's side of zeros all round, stored word by word so that
  /// consecutive rows are in different banks.
  __device__ MaskSelector(std::uint32_t* memory, const Tiling& /*tiling*/, const Cells& mask)
      : hits_(memory), table_(memory + table_offset), width_(mask.width), table_rows_(mask.height + 2 * margin) {
    std::uint32_t* total = table_ - 1;
    for (int i = static_cast<int>(threadIdx.x); i <= table_words(mask.width, mask.height); i += order_threads)
      total[i] = 0;
    __syncthreads();
    int count = 0;
    for (int i = static_cast<int>(threadIdx.x); i < mask.count(); i += order_threads) {
      const int y = i / mask.width;
      const int x = i - y * mask.width;
      if (!mask.is_set(x, y)) continue;
      atomicOr(table_ + bit_for(x) / 32 * table_rows_ + margin + y, 1U << bit_for(x) % 32);
      ++count;
    }
    atomicAdd(total, count);
    __syncthreads();
    cells_ = static_cast<int>(*total);
  }

  [[nodiscard]] __device__ int cells() const { return cells_; }

  /// Calls `found(x, y, spot)` for each output, always from the same thread.
  template <class Bits, class Found>
  __device__ void select(const Spot<Bits>* list, int count, int outputs_across, int outputs_down,
                         const TileRanks& ranks, Found found) const {
    if (threadIdx.x < counting_threads) count_down(list, count, outputs_across, outputs_down, ranks);
    __syncthreads();
    for_each_task(outputs_across, outputs_down, [&](int x, int y) {
      const std::uint32_t hit = hits_[y * hits_pitch + x];
      const Spot<Bits>* spot = list + hit / 32 * 32;
      for (int to_pass = static_cast<int>(hit % 32);; ++spot) {
        const int bit = bit_for(spot->x() - x);
        to_pass -= static_cast<int>(table_[bit / 32 * table_rows_ + margin + spot->y() - y] >> bit % 32 & 1);
        if (to_pass < 0) break;
      }
      found(x, y, *spot);
    });
    __syncthreads();
  }

 private:
  static constexpr int margin = select_side - 1;
  static constexpr int hits_pitch = select_side + 1;
  static constexpr int counting_threads = 128;
  /// Memory holds the hits, a queue entry for each counting thread, the number of cells and the table.
  static constexpr int queue_offset = select_side * hits_pitch;
  static constexpr int table_offset = queue_offset + counting_threads + 1;

  TAMIS_HD static int table_words(int width, int height) {
    return ((width + 2 * margin) / 32 + 2) * (height + 2 * margin);
  }

  /// Where a mask column is in a row of the table.
  [[nodiscard]] __device__ unsigned bit_for(int column) const { return margin + width_ - 1 - column; }

  /// Four warps, each with 32x32 outputs. Notes for each output the 32 inputs that hold its answer, and how many of its
  /// window's come before the answer among those.
  template <class Bits>
  __device__ void count_down(const Spot<Bits>* list, int count, int outputs_across, int outputs_down,
                             const TileRanks& ranks) const {
    constexpr int digit_count = sizeof(Bits) == 2 ? 16 : 22;
    const int lane = static_cast<int>(threadIdx.x % 32);
    const int left = static_cast<int>(threadIdx.x / 32 % 2 * 32);
    const int top = static_cast<int>(threadIdx.x / 64 * 32);
    const int y = top + lane;
    std::uint32_t searching = y < outputs_down ? __funnelshift_lc(~0U, 0, max(outputs_across - left, 0)) : 0;
    std::uint32_t digits[digit_count];  // They start at the complement of the rank, and overflow at the answer.
    slice_complements(digits, ranks, searching, [&](int x) { return ranks.at(left + x, y); });

    std::uint32_t* queue = hits_ + queue_offset + threadIdx.x / 32 * 32;
    const std::uint32_t* my_rows = table_ + margin - y;
#pragma unroll 1
    for (int first = 0; __any_sync(whole_warp, searching != 0); first += 32) {
      const Spot<Bits> spot = list[min(first + lane, count - 1)];
      const unsigned bit = bit_for(spot.x() - left);
      const unsigned mine = (bit / 32 * table_rows_ + spot.y()) * 32 + bit % 32;
      const bool near = spot.x() >= left && spot.x() < left + 31 + width_ && spot.y() >= top &&
                        spot.y() < top + 31 + table_rows_ - 2 * margin;
      const bool relevant = near && first + lane < count;
      const unsigned all_relevant = __ballot_sync(whole_warp, relevant);

      // The inputs that can reach this warp's outputs go to the front of its queue; the rest point at zeros.
      const int ahead = __popc(all_relevant & ((1U << lane) - 1));
      __syncwarp();
      queue[relevant ? ahead : 31 - (lane - ahead)] = relevant ? mine : 32 * margin;
      __syncwarp();

      std::uint32_t before[5];
#pragma unroll
      for (int d = 0; d < 5; ++d) before[d] = digits[d];
      std::uint32_t carry = 0;
#pragma unroll 1
      for (int done = 0; done < __popc(all_relevant); done += 8) {
        std::uint32_t entries[8];
        load_words<8>(entries, queue + done);
        const std::uint32_t* entry = entries;
        auto next = [&] {
          const std::uint32_t* words = my_rows + *entry / 32;
          const std::uint32_t shift = *entry++;
          return __funnelshift_r(words[0], words[table_rows_], shift);
        };
        const std::uint32_t eights = add_words<3>(digits, next);
        const std::uint32_t sixteens = digits[3] & eights;
        carry |= digits[4] & sixteens;
        digits[3] ^= eights;
        digits[4] ^= sixteens;
      }
      carry = add_carry<5>(digits, carry);
      for (carry &= searching, searching ^= carry; carry != 0; carry &= carry - 1) {
        const int x = __ffs(static_cast<int>(carry)) - 1;
        std::uint32_t hit = first;
#pragma unroll
        for (int d = 0; d < 5; ++d) hit |= (~before[d] >> x & 1) << d;
        hits_[y * hits_pitch + left + x] = hit;
      }
    }
  }

  std::uint32_t* hits_;
  std::uint32_t* table_;
  int width_;
  int table_rows_;
  int cells_;
};

}  // namespace tamis::detail::gpu
