// Finds the kernels that are a row times a column.
#pragma once

#include <optional>
#include <vector>

#include "core/cells.hpp"

namespace tamis::detail {

struct Factors {
  std::vector<double> along_x;
  std::vector<double> along_y;
};

/// Factors host weights: exactly, into integers that fit 32 bits, if the weights are integers; else with each product
/// within `tolerance` of its weight, relatively.
std::optional<Factors> factor(const Cells& weights, double tolerance);

}  // namespace tamis::detail
