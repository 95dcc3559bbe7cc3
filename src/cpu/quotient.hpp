// From rows of sums to rows of dst: divide, round and saturate.
#pragma once

#include <bit>

#include "cpu/row_writer.hpp"

namespace tamis::detail::cpu {

/// The most that sums in i32 lanes may reach.
inline constexpr double largest_i32_sum = 0x1p30;
/// The most that whole sums in f64 lanes may reach. Below it, a quotient that is not a tie does not round to one.
inline constexpr double largest_f64_sum = 0x1p52;

struct Division {
  Type sums;  ///< u16 (if `fits_16_bits`), i32, f32 or f64.
  Type output;
  std::int64_t divisor;
  Rounding rounding;
  double largest_sum = 0;  ///< In magnitude, if the sums are whole and the result must be exact; else 0.
  bool in_range = false;   ///< Whether every quotient is a number that rounds to one the output holds.
  double scale = 1;        ///< The power of two that float samples were multiplied by.
  int digits = 1;          ///< A sum that no double holds is this many, one for each digit of the samples.
  int digit_bits = 0;

  /// Whether the sums of a mean of bytes could be held and divided in u16 lanes. Those of i8 wrap around.
  [[nodiscard]] bool fits_16_bits() const;

  /// Chooses the fewest digits of `samples` whose sums stay exact. Returns false if none would do.
  bool choose_digits(Type samples);

  /// Leaves rubbish in `row`.
  void write(std::byte* row, const RowWriter& writer, std::int64_t y) const;
};

/// quotient = (sum + bias) x factor >> (16 + shift).
struct ShortDivider {
  explicit ShortDivider(const Division& division)
      : bias(division.rounding == Rounding::nearest_even ? division.divisor / 2 : 0),
        shift(std::bit_width(static_cast<std::uint64_t>(division.divisor - 1)) - 1),
        factor(ceil_div(std::int64_t{1} << (16 + shift), division.divisor)) {}

  std::uint16_t bias;
  int shift;
  std::uint16_t factor;
};

}  // namespace tamis::detail::cpu
