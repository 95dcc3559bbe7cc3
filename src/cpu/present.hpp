// Sums over the samples present. Each sample's presence is summed beside it, as one more digit.
#pragma once

#include "core/absence.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"

namespace tamis::detail::cpu {

/// Whether doubles hold its samples and its results.
inline bool can_sum_present(const Stencil& stencil) {
  return !is_wide_integer(stencil.src.type) && !is_wide_integer(stencil.dst.type);
}

struct PresentSums {
  const Stencil& stencil;
  const Absence& absence;
  Gain gain;
  Type lanes;              ///< `f32` or `f64`; or for exact sums of integers of up to 16 bits, `i32`.
  double largest_sum = 0;  ///< In magnitude, if the gain is exact.
  double scale = 1;        ///< A power of two for both digits.
  int count_bits = 0;      ///< If not 0, both digits share an `i32`, and the presence has these many of its low bits.
  bool has_odd_weights = false;  ///< Whether a weight present may be negative, or below the normal range.

  /// Whether each result is a plain mean of integers, to their own type, rounded to the nearest. None then needs to
  /// saturate.
  [[nodiscard]] bool is_blur() const {
    const bool keeps_level = gain.exact ? gain.is_one() : static_cast<float>(gain.numerator) == 1;
    return !is_float(stencil.src.type) && stencil.result == stencil.src.type && gain.rescales != 0 && keeps_level &&
           !has_odd_weights && stencil.rounding == Rounding::nearest_even;
  }
  [[nodiscard]] int digits() const { return count_bits != 0 ? 1 : 2; }
  /// `f32` or `f64`.
  [[nodiscard]] Type quotient_type() const;

  /// A padded row. It overruns `out`.
  void read(const RowReader& reader, std::int64_t row, std::byte* out) const;
  void write(const std::byte* sums, const RowWriter& writer, std::int64_t y) const;
};

}  // namespace tamis::detail::cpu
