// The weights of NPP's fixed filters, as correlations with rows from top to bottom.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "tamis/gradient.hpp"

namespace tamis::npp {

struct Square {
  int side = 0;  ///< 0 where a filter lacks this size.
  std::array<std::int32_t, 25> cells = {};
};

struct Fixed {
  Square small;
  Square large = {};
  int divisor = 1;  ///< The quotient is rounded to nearest.
};

constexpr Square outer(std::initializer_list<int> rows, std::initializer_list<int> columns) {
  Square square{static_cast<int>(rows.size())};
  for (int i = 0; const int row : rows) {
    for (const int column : columns) square.cells[i++] = row * column;
  }
  return square;
}

/// -1 everywhere but in the centre.
constexpr Square peak(int side, int centre) {
  Square square{side};
  square.cells.fill(-1);
  square.cells[side * side / 2] = centre;
  return square;
}

constexpr Square transposed(const Square& square) {
  Square result{square.side};
  for (int y = 0; y < square.side; ++y) {
    for (int x = 0; x < square.side; ++x) result.cells[y * square.side + x] = square.cells[x * square.side + y];
  }
  return result;
}

constexpr Fixed transposed(const Fixed& filter) { return {transposed(filter.small), transposed(filter.large)}; }

// clang-format off
inline constexpr Fixed
  prewitt_horiz{outer({-1, 0, 1}, {1, 1, 1})},
  scharr_horiz{outer({-1, 0, 1}, {3, 10, 3})},
  sobel_horiz{outer({-1, 0, 1}, {1, 2, 1}), outer({-1, -2, 0, 2, 1}, {1, 4, 6, 4, 1})},
  sobel_horiz_second{outer({1, -2, 1}, {1, 2, 1}), outer({1, 0, -2, 0, 1}, {1, 4, 6, 4, 1})},
  sobel_cross{outer({1, 0, -1}, {-1, 0, 1}), outer({1, 2, 0, -2, -1}, {-1, -2, 0, 2, 1})},
  prewitt_vert = transposed(prewitt_horiz),
  scharr_vert = transposed(scharr_horiz),
  sobel_vert = transposed(sobel_horiz),
  sobel_vert_second = transposed(sobel_horiz_second),
  roberts_down{{3, {-1, 0, 0,  0, 1, 0,  0, 0, 0}}},
  roberts_up{{3, {0, 0, -1,  0, 1, 0,  0, 0, 0}}},
  high_pass{peak(3, 8), peak(5, 24)},
  sharpen{peak(3, 16), {}, 8},
  laplacian{peak(3, 8), {5, {-1, -3, -4, -3, -1,
                             -3,  0,  6,  0, -3,
                             -4,  6, 20,  6, -4,
                             -3,  0,  6,  0, -3,
                             -1, -3, -4, -3, -1}}};
// clang-format on

/// A spacing of one over the kernel's gain leaves its sums as they are.
struct GradientKernel {
  Derivative small;
  std::optional<Derivative> large;
  double small_gain;
  double large_gain;
  int x_direction;  ///< In NPP, X points left for Prewitt and Sobel but right for Scharr.
};

inline constexpr GradientKernel prewitt_gradient{Derivative::prewitt, {}, 6, 0, -1};
inline constexpr GradientKernel scharr_gradient{Derivative::scharr, {}, 32, 0, 1};
inline constexpr GradientKernel sobel_gradient{Derivative::sobel, Derivative::sobel5, 8, 128, -1};

}  // namespace tamis::npp
