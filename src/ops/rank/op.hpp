// Order statistics under a flat mask.
#pragma once

#include "core/absence.hpp"
#include "core/depth.hpp"
#include "core/method.hpp"

namespace tamis::detail {

/// The result is the mean of the values at these two places in ascending order, which are equal or adjacent.
struct Ranks {
  int low;
  int high;
};

/// Which order statistic is wanted, before the number of cells is known.
struct Statistic {
  enum class Kind : std::uint8_t { median, rank, percentile };
  Kind kind;
  double argument;

  /// Among `count` values, at least one.
  [[nodiscard]] TAMIS_HD Ranks ranks(int count) const {
    if (kind == Kind::median) return {(count - 1) / 2, count / 2};
    const double wanted = kind == Kind::rank ? argument : count * argument / 100;
    const int index = wanted < count ? static_cast<int>(wanted) : count - 1;
    return {index, index};
  }
};

/// One rank for each output in one channel of a tile.
struct TileRanks {
  int rank;  ///< That of them all; but with `counts`, 0 for the lower middle of each and 1 for the upper.
  const std::byte* counts = nullptr;
  std::ptrdiff_t row_stride = 0;
  int channels = 1;

  /// `counts` is a `Ranking`'s, and `rank` one of its `ranks`.
  static TAMIS_HD TileRanks of(int rank, const ConstView& counts, const Place& corner) {
    if (counts.data == nullptr) return {rank};
    const std::byte* row =
        static_cast<const std::byte*>(counts.data) + corner.y * counts.row_stride + corner.item * counts.batch_stride;
    return {rank, row + 4 * (corner.x * counts.channels + corner.channel), counts.row_stride, counts.channels};
  }

  [[nodiscard]] TAMIS_HD int at(std::int64_t x, std::int64_t y) const {
    if (counts == nullptr) return rank;
    return (reinterpret_cast<const std::int32_t*>(counts + y * row_stride)[x * channels] - 1 + rank) / 2;
  }
};

/// An order statistic of src(p + origin + i) over the set cells i.
struct Ranking {
  Stencil stencil;
  Cells mask;  ///< Absent for a full rectangle.
  int count;   ///< The number of set cells; -1 if the mask is on the GPU.
  Statistic statistic;
  /// If set, an `i32` image of dst's shape, and each result is the median of that many of its window's least samples.
  /// They are all odd, or 0, unless the statistic is the median. See `run_with_counts`.
  ConstView counts = {};

  /// For a mask of so many cells. With `counts`, they are those of `TileRanks`.
  [[nodiscard]] TAMIS_HD Ranks ranks(int cells) const {
    return counts.size.width == 0 ? statistic.ranks(cells)
                                  : Ranks{0, statistic.kind == Statistic::Kind::median ? 1 : 0};
  }
  [[nodiscard]] TAMIS_HD Ranks ranks_at(const Place& place, int cells) const {
    const auto [low, high] = ranks(cells);
    return {TileRanks::of(low, counts, place).at(0, 0), TileRanks::of(high, counts, place).at(0, 0)};
  }

  [[nodiscard]] Type unrounded_type() const { return stencil.src.type; }
  [[nodiscard]] int most_cells() const { return count < 0 ? mask.count() : count; }

  /// Whether the result is the mean of two ranks, which costs most methods twice as much.
  [[nodiscard]] bool takes_a_mean() const {
    const auto [low, high] = ranks(most_cells());
    return low != high;
  }

  /// The middle of a full rectangle, under whatever name it was asked for.
  [[nodiscard]] bool is_plain_median() const {
    const auto [low, high] = statistic.ranks(count);
    return !mask && low + high == count - 1;
  }
  [[nodiscard]] bool is_square_median() const {
    return is_plain_median() && stencil.window.width == stencil.window.height && count > 1 && stencil.depth == nullptr;
  }
  /// Whether a network sorts the lower half of this window: a square or a row of 3, 5, 7 or 9.
  [[nodiscard]] bool has_half_network() const {
    const auto [width, height] = stencil.window;
    return statistic.kind == Statistic::Kind::median && !mask && stencil.depth == nullptr && width % 2 == 1 &&
           width >= 3 && width <= 9 && (height == width || height == 1);
  }
};

template <>
Methods<Ranking> cpu_methods();
template <>
Methods<Ranking> cuda_methods();

/// The methods that take `counts` are the last of each list.
inline void run_with_counts(const Ranking& job, Call& call) {
  const Methods<Ranking> all = methods_on<Ranking>(call.device());
  const auto first = std::ranges::find(all, call.on_gpu() ? "sort" : "bit_sliced", &Method<Ranking>::name);
  run_best(Methods<Ranking>(first, all.end()), job, call);
}

/// A window with no sample present gives the missing value, whatever `absence.out` is.
template <>
Methods<OfPresent<Ranking>> cpu_methods();
template <>
Methods<OfPresent<Ranking>> cuda_methods();

}  // namespace tamis::detail
