// Order statistics under a flat mask.
#pragma once

#include "core/method.hpp"
#include "core/stencil.hpp"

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

/// An order statistic of src(p + origin + i) over the set cells i.
struct Ranking {
  Stencil stencil;
  Cells mask;  ///< Absent for a full rectangle.
  int count;   ///< The number of set cells; -1 if the mask is on the GPU.
  Statistic statistic;

  [[nodiscard]] Type unrounded_type() const { return stencil.src.type; }
  [[nodiscard]] int most_cells() const { return count < 0 ? mask.count() : count; }

  /// Whether the result is the mean of two ranks, which costs most methods twice as much.
  [[nodiscard]] bool takes_a_mean() const {
    const auto [low, high] = statistic.ranks(most_cells());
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
};

template <>
Methods<Ranking> cpu_methods();
template <>
Methods<Ranking> cuda_methods();

}  // namespace tamis::detail
