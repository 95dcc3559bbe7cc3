#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable.hpp"
#include "tamis/types.hpp"

namespace tamis::detail::gpu {

/// `sum` / `divisor`, rounded once, by three multiplications (Markstein). An infinite quotient comes out as a NaN.
TAMIS_HD inline double rounded_quotient(double sum, double divisor, double reciprocal) {
  const double estimate = sum * reciprocal;
  return fma(fma(-estimate, divisor, sum), reciprocal, estimate);
}

/// Exact, rounded division by a constant with a multiplication and a shift (Granlund and Montgomery).
struct Divider {
  static constexpr std::int64_t max_divisor = 1 << 30;

  double reciprocal = 1;
  std::uint32_t divisor = 1;
  std::uint32_t magic = 0;
  int shift = 0;
  int bias = 0;
  bool ties = false;  ///< Whether a quotient can lie halfway, and must then go to the even side.

  Divider() = default;
  TAMIS_HD Divider(std::uint32_t by, Rounding rounding) : reciprocal(1.0 / by), divisor(by) {
    if (by == 1) return;
    while (std::uint64_t{2} << shift < by) ++shift;
    magic = static_cast<std::uint32_t>(ceil_div(std::uint64_t{1} << (32 + shift), by));
    if (rounding == Rounding::nearest_even) {
      bias = static_cast<int>(by / 2);
      ties = by % 2 == 0;
    }
  }

  [[nodiscard]] TAMIS_HD double quotient(double sum) const { return rounded_quotient(sum, divisor, reciprocal); }

#ifdef __CUDACC__
  /// Rounded down, for an index below 2^31.
  [[nodiscard]] __device__ std::uint32_t of_index(std::uint32_t index) const {
    return divisor == 1 ? index : __umulhi(index, magic) >> shift;
  }
#endif

  /// Whether sums up to `magnitude` can be divided by `by`. Their bits are then never those of a NaN.
  TAMIS_HD static bool holds(double magnitude, std::int64_t by) {
    return by <= max_divisor &&
           magnitude + static_cast<double>(by / 2) <= 0x7f00'0000;  // NOLINT(bugprone-integer-division)
  }
};

}  // namespace tamis::detail::gpu
