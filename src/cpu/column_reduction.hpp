// Reduces each run of a window's height of rows, lane by lane.
#pragma once

#include <functional>

#include "cpu/buffer.hpp"
#include "cpu/reduce.hpp"

namespace tamis::detail::cpu {

/// Fills a buffer with one of a tile's padded rows, as lanes. It may be asked for any row, more than once.
using LoadRow = std::function<void(std::int64_t row, std::byte* lanes)>;

/// Up to this many rows or taps, one pass over all of them is cheaper than sharing.
inline constexpr int few_to_reduce = 6;

/// It keeps the rows of one window, or if those would outgrow the cache, loads them again. The results are the same.
class ColumnReduction {
 public:
  /// Takes the number of a result, which it must not change.
  using Use = std::function<void(std::int64_t row)>;

  /// `slide` is null unless sums are exact.
  ColumnReduction(Reduce reduce, Slide slide, std::int64_t height, std::int64_t bytes);

  /// Whether it would load rows again, and how many it then keeps.
  static bool reloads(std::int64_t height, std::int64_t bytes);
  static std::int64_t rows_to_reload(std::int64_t height);

  /// Puts each of `count` results in `out`, and calls `use`.
  void run(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const;

 private:
  void run_at_once(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const;
  void run_sums(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const;
  void run_blocks(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const;
  void run_blocks_again(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const;

  void pair(const std::byte* a, const std::byte* b, std::byte* out) const;

  Reduce reduce_;
  Slide slide_;
  std::int64_t height_;
  std::int64_t bytes_;
  bool reloads_;
};

}  // namespace tamis::detail::cpu
