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
    if (const auto narrow = static_cast<std::int64_t>(sum);
        narrow == sum && -most_at_once < narrow && narrow < most_at_once) {
      const std::int64_t magnitude = short_quotient(narrow < 0 ? -narrow : narrow, rounding);
      const std::int64_t result = (narrow < 0) == (divisor_ < 0) ? magnitude : -magnitude;
      if (type != Type::i64) return store_whole(type, out, result);
      *static_cast<std::int64_t*>(out) = result;
      return;
    }
    store_whole(type, out, divisor_ == 1 ? sum : quotient(sum, rounding));
  }

 private:
  /// The first estimate is within 2^15, so this keeps its remainder to 64 bits.
  static constexpr std::int64_t most_divisor = std::int64_t{1} << 47;
  /// A smaller sum, as most are, needs only one estimate.
  static constexpr std::int64_t most_at_once = std::int64_t{1} << 50;

  [[gnu::noinline]] TAMIS_HD void store_rare_quotient(Type type, void* out, Int128 sum, Rounding rounding) const {
    store_quotient(type, out, sum, divisor_, rounding);
  }

  /// Rounded down or to nearest, for a quotient below `most_at_once` in magnitude.
  [[nodiscard]] TAMIS_HD std::int64_t short_quotient(std::int64_t rest, Rounding rounding) const {
    auto steps = static_cast<std::int64_t>(rint(static_cast<double>(rest) * reciprocal_));
    rest -= steps * by_;
    if (rest < 0) --steps, rest += by_;
    return rounding == Rounding::nearest_even && 2 * rest + (steps & 1) > by_ ? steps + 1 : steps;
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
      const auto rest = static_cast<std::int64_t>(low - 2 * half * static_cast<std::uint64_t>(by_));
      result = (Int128{half} << 1) + short_quotient(rest, rounding);
    }
    return (sum < 0) == (divisor_ < 0) ? result : -result;
  }

  std::int64_t divisor_;
  std::int64_t by_;
  double reciprocal_;
};

}  // namespace tamis::detail
