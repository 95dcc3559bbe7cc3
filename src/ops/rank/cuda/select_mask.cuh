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

  /// For a second table, in which the bits are shifted already. It nearly halves the work.
  static std::int64_t shifted_bytes(Size window) { return 4 * (window.width + 32) * (window.height + 32); }

  /// Builds a table of the mask's rows, reversed and with a tile's side of zeros all round. Its pitch is odd, so that
  /// consecutive rows are in different banks.
  __device__ MaskSelector(std::uint32_t* memory, const Cells& mask, std::uint32_t* shifted)
      : hits_(memory),
        table_(memory + table_offset),
        shifted_(shifted),
        width_(mask.width),
        height_(mask.height),
        pitch_(pitch_of(mask.width)) {
    std::uint32_t* total = table_ - 1;
    for (int i = static_cast<int>(threadIdx.x); i <= table_words(mask.width, mask.height); i += order_threads)
      total[i] = 0;
    __syncthreads();
    int count = 0;
    for (int i = static_cast<int>(threadIdx.x); i < mask.count(); i += order_threads) {
      const int y = i / mask.width;
      const int x = i - y * mask.width;
      if (!mask.is_set(x, y)) continue;
      atomicOr(table_ + (margin + y) * pitch_ + bit_for(x) / 32, 1U << bit_for(x) % 32);
      ++count;
    }
    atomicAdd(total, count);
    __syncthreads();
    cells_ = static_cast<int>(*total);
    if (shifted_ != nullptr) shift_table();
  }

  [[nodiscard]] __device__ int cells() const { return cells_; }

  /// Calls `found(x, y, spot)` for each output, always from the same thread.
  template <class Bits, class Found>
  __device__ void select(const Spot<Bits>* list, int count, int outputs_across, int outputs_down,
                         const TileRanks& ranks, Found found) const {
    count_down(list, count, outputs_across, outputs_down, ranks);
    for_each_task(outputs_across, outputs_down, [&](int x, int y) {
      const std::uint32_t hit = hits_[y * hits_pitch + x];
      const Spot<Bits>* spot = list + hit / 32 * 32;
      for (int to_pass = static_cast<int>(hit % 32);; ++spot) {
        const int bit = bit_for(spot->x() - x);
        to_pass -= static_cast<int>(table_[(margin + spot->y() - y) * pitch_ + bit / 32] >> bit % 32 & 1);
        if (to_pass < 0) break;
      }
      found(x, y, *spot);
    });
    __syncthreads();
  }

 private:
  static constexpr int margin = select_side - 1;
  static constexpr int hits_pitch = select_side + 1;
  /// Four warps share each 32x32 outputs, and take turns along the list: so many steps of 32 inputs each.
  static constexpr int turns = order_warps / 4;
  static constexpr int steps = 7;
  static constexpr int step_digits = 6;
  static constexpr int stretch = 32 * steps;
  static constexpr int stretch_digits = 8;
  /// Memory holds the hits, a queue entry and a stretch's counts for each thread, the number of cells and the table.
  static constexpr int queue_offset = select_side * hits_pitch;
  static constexpr int totals_offset = queue_offset + order_threads;
  static constexpr int table_offset = totals_offset + stretch_digits * order_threads + 1;

  TAMIS_HD static int pitch_of(int width) { return ((width + 2 * margin) / 32 + 2) | 1; }
  TAMIS_HD static int table_words(int width, int height) { return pitch_of(width) * (height + 2 * margin); }

  /// Where a mask column is in a row of the table.
  [[nodiscard]] __device__ unsigned bit_for(int column) const { return margin + width_ - 1 - column; }

  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }
  /// The corner of this warp's outputs. Those that share it are on different schedulers, which evens out their work.
  static __device__ int left() { return static_cast<int>(threadIdx.x / 128 % 2 * 32); }
  static __device__ int top() { return static_cast<int>(threadIdx.x / 256 * 32); }

  /// Notes for each output the 32 inputs that hold its answer, and how many of its window's come before the answer
  /// among those. A warp counts each step of its stretch, and goes through those counts if it turns out to hold an
  /// answer.
  template <class Bits>
  __device__ void count_down(const Spot<Bits>* list, int count, int outputs_across, int outputs_down,
                             const TileRanks& ranks) const {
    constexpr int digit_count = sizeof(Bits) == 2 ? 16 : 22;
    const int y = top() + lane();
    const int my_turn = static_cast<int>(threadIdx.x / 32 % turns);
    std::uint32_t searching = y < outputs_down ? __funnelshift_lc(~0U, 0, max(outputs_across - left(), 0)) : 0;
    std::uint32_t digits[digit_count];  // They start at the complement of the rank, and overflow at the answer.
    slice_complements(digits, ranks, searching, [&](int x) { return ranks.at(left() + x, y); });
    const auto total_of = [&](int turn, int digit) -> std::uint32_t& {
      return hits_[totals_offset + digit * order_threads + threadIdx.x + 32 * (turn - my_turn)];
    };
    const auto add_total = [&](int turn, auto& sum) {
      return add_sliced<stretch_digits>(sum, [&](int digit) { return total_of(turn, digit); });
    };
    const auto add_turns = [&](int begin, int end) {
#pragma unroll 1
      for (int turn = begin; turn < end; ++turn) searching &= ~add_total(turn, digits);
    };

#pragma unroll 1
    for (int begin = my_turn * stretch; __syncthreads_or(searching != 0); begin += turns * stretch) {
      std::uint32_t total[stretch_digits] = {};
      const int end = __any_sync(whole_warp, searching != 0) ? min(begin + stretch, count) : begin;
      std::uint32_t counts[steps][step_digits];
#pragma unroll 1
      for (int step = 0; begin + 32 * step < end; ++step) {
        std::uint32_t members[step_digits] = {};
        count_step(members, list, begin + 32 * step, count);
        add_sliced<step_digits>(total, [&](int digit) { return counts[step][digit] = members[digit]; });
      }
#pragma unroll
      for (int d = 0; d < stretch_digits; ++d) total_of(my_turn, d) = total[d];
      __syncthreads();

      add_turns(0, my_turn);
      std::uint32_t after[digit_count];
#pragma unroll
      for (int d = 0; d < digit_count; ++d) after[d] = digits[d];
      const bool has_answers = __any_sync(whole_warp, searching & add_total(my_turn, after));
#pragma unroll 1
      for (int step = 0; has_answers && begin + 32 * step < end; ++step) {
        const std::uint32_t before[] = {digits[0], digits[1], digits[2], digits[3], digits[4]};
        std::uint32_t answered = searching & add_sliced<step_digits>(digits, [&](int d) { return counts[step][d]; });
        for (searching ^= answered; answered != 0; answered &= answered - 1) {
          const int x = __ffs(static_cast<int>(answered)) - 1;
          std::uint32_t hit = begin + 32 * step;
#pragma unroll
          for (int d = 0; d < 5; ++d) hit |= (~before[d] >> x & 1) << d;
          hits_[y * hits_pitch + left() + x] = hit;
        }
      }
      add_turns(my_turn + (has_answers ? 1 : 0), turns);
    }
  }

  /// Counts 32 inputs of the list for this thread's row of outputs.
  template <class Bits>
  __device__ void count_step(std::uint32_t (&digits)[step_digits], const Spot<Bits>* list, int first, int count) const {
    const Spot<Bits> spot = list[min(first + lane(), count - 1)];
    const unsigned x = spot.x() - left();
    const unsigned y = spot.y() - top();
    const bool relevant = x < 31 + width_ && y < 31 + height_ && first + lane() < count;
    const unsigned all_relevant = __ballot_sync(whole_warp, relevant);
    if (all_relevant == 0) return;

    // The inputs that can reach this warp's outputs go to the front of its queue; the rest point at zeros.
    std::uint32_t* queue = hits_ + queue_offset + threadIdx.x / 32 * 32;
    const int ahead = __popc(all_relevant & ((1U << lane()) - 1));
    const auto add_all = [&](std::uint32_t mine, std::uint32_t zeros, auto bits_of) {
      __syncwarp();
      queue[relevant ? ahead : 31 - (lane() - ahead)] = relevant ? mine : zeros;
      __syncwarp();
#pragma unroll 1
      for (int done = 0; done < __popc(all_relevant); done += 8) {
        std::uint32_t entries[8];
        load_words<8>(entries, queue + done);
        auto next = [&, entry = entries]() mutable { return bits_of(*entry++); };
        add_carry<3>(digits, add_words<3>(digits, next));
      }
    };
    if (shifted_ != nullptr) {
      const auto* my_rows = reinterpret_cast<const std::byte*>(shifted_ + 31 - lane());
      return add_all(4 * (x * (height_ + 32) + y + 1), 0,
                     [&](std::uint32_t entry) { return *reinterpret_cast<const std::uint32_t*>(my_rows + entry); });
    }
    // An entry is an offset in bytes, and a shift.
    const auto* my_rows = reinterpret_cast<const std::byte*>(table_ + (margin - lane()) * pitch_);
    add_all((y * pitch_ + bit_for(x) / 32) * 4 * 32 + bit_for(x) % 32, (height_ + 31) * pitch_ * 4 * 32,
            [&](std::uint32_t entry) {
              const auto* words = reinterpret_cast<const std::uint32_t*>(my_rows + entry / 32);
              return __funnelshift_r(words[0], words[1], entry);
            });
  }

  /// For each column of inputs, 32 zeros and then its bits from each row of the mask.
  __device__ void shift_table() const {
    for_each_task(height_ + 32, width_ + 32, [&](int row, int x) {
      const std::uint32_t* words = table_ + (margin + row - 32) * pitch_ + bit_for(x) / 32;
      shifted_[x * (height_ + 32) + row] = __funnelshift_r(words[0], words[1], bit_for(x));
    });
  }

  std::uint32_t* hits_;
  std::uint32_t* table_;
  std::uint32_t* shifted_;  ///< Null if there is no room.
  int width_;
  int height_;
  int pitch_;
  int cells_;
};

}  // namespace tamis::detail::gpu
