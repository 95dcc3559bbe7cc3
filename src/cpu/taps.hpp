// Weighted sums, in the form that the CPU's kernels take.
#pragma once

#include <vector>

#include "core/cells.hpp"
#include "cpu/present.hpp"
#include "cpu/quotient.hpp"

namespace tamis::detail::cpu {

/// What a lane, and a weight, is.
enum class Arithmetic : std::uint8_t {
  fractions,     ///< u16: a byte in 256ths, and a weight in 65536ths. Each product is rounded down.
  additions,     ///< An integer in twice its size, whose weight is 1.
  i16,           ///< Whole sums of bytes that are their own results, such as Sobel's.
  pairs,         ///< Two i16: a sample and the next pixel's, or their weights. One instruction takes both taps.
  scaled_pairs,  ///< The same for bytes and rounded weights, along x. The sums become f32.
  i32,
  f32,
  f64,
};

constexpr bool is_in_pairs(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::pairs || arithmetic == Arithmetic::scaled_pairs;
}

/// The type of its sums.
Type lanes_of(Arithmetic arithmetic);
constexpr Arithmetic float_arithmetic(Type lanes) { return lanes == Type::f32 ? Arithmetic::f32 : Arithmetic::f64; }

/// A grid of weights.
struct Taps {
  Taps() = default;
  /// Of `cells` over `divisor`, for rows of src in which a sample takes `digits` lanes.
  Taps(const Cells& cells, double divisor, Arithmetic arithmetic, const ConstView& src, int digits = 1);

  explicit operator bool() const { return across > 0; }

  Arithmetic arithmetic = Arithmetic::f32;
  int across = 0;
  int down = 0;
  std::int64_t step = 0;  ///< The lanes from one tap to the next along a row.
  std::int32_t bias = 0;  ///< What every sum starts from.
  std::vector<std::byte> weights;
};

struct WeightedSums {
  Taps along_x;  ///< If the kernel is separable, these come first.
  Taps last;
  Division division;
  const PresentSums* present = nullptr;  ///< If set, it takes the place of the division.
};

}  // namespace tamis::detail::cpu
