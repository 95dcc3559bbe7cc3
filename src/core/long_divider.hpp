#pragma once

#include <cmath>
#include <cstdlib>

#include "core/rounding.hpp"

namespace tamis::detail {

/// Rounded division of 128 bits by a constant. Doubles estimate the quotient, and then that of the remainder.
class LongDivider {
 public:
  explicit LongDivider(std::int64_t divisor)
      : divisor_(divisor), by_(std::abs(divisor)), reciprocal_(1 / static_cast<double>(by_)) {}

  /// As `store_quotient`.
  TAMIS_HD void store(Type type, void* out, Int128 sum, Rounding rounding) const {
    if (is_float(type) || by_ > most_divisor) return store_rare_quotient(type, out, sum, rounding);
    store_whole(type, out, divisor_ == 1 ? sum : quotient(sum, rounding));
  }

 private:
  /// The first estimate is within 2^15, so this keeps its remainder to 64 bits.
  static constexpr std::int64_t most_divisor = std::int64_t{1} << 47;

  [[gnu::noinline]] TAMIS_HD void store_rare_quotient(Type type, void* out, Int128 sum, Rounding rounding) const {
    store_quotient(type, out, sum, divisor_, rounding);
  }

  /// One that no integer type holds may become another such.
  [[nodiscard]] TAMIS_HD Int128 quotient(Int128 sum, Rounding rounding) const {
    const auto magnitude = static_cast<__uint128_t>(sum < 0 ? -sum : sum);
    const auto low = static_cast<std::uint64_t>(magnitude);
    const auto high = static_cast<std::uint64_t>(magnitude >> 64);
    const double estimate = (static_cast<double>(high) * 0x1p64 + static_cast<double>(low)) * reciprocal_;
    Int128 result = Int128{1} << 65;
    if (estimate < 0x1.8p64) {
      const auto half = static_cast<std::uint64_t>(estimate / 2);
      auto rest = static_cast<std::int64_t>(low - 2 * half * static_cast<std::uint64_t>(by_));
      auto steps = static_cast<int>(rint(static_cast<double>(rest) * reciprocal_));
      rest -= steps * by_;
      if (rest < 0) --steps, rest += by_;
      if (rounding == Rounding::nearest_even && 2 * rest + (steps & 1) > by_) ++steps;
      result = (Int128{half} << 1) + steps;
    }
    return (sum < 0) == (divisor_ < 0) ? result : -result;
  }

  std::int64_t divisor_;
  std::int64_t by_;
  double reciprocal_;
};

}  // namespace tamis::detail
