#pragma once

#include <span>

#include "cpu/parallel.hpp"
#include "ops/bilateral/op.hpp"

namespace tamis::detail::cpu {

/// A cell of the window.
struct Tap {
  Point step;  ///< From the middle one.
  double nearness;
  bool is_mutual;  ///< It stands for the opposite cell too. It then lies after the middle one, in the same slice.
};

/// `taps` go row by row.
void weigh_tile(const BilateralMean& job, std::span<const Tap> taps, const ThreadTile& tile);

}  // namespace tamis::detail::cpu
