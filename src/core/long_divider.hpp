#pragma once

#include <cstdlib>

#include "core/rounding.hpp"

namespace tamis::detail {

/// Rounded division by a constant: in two digits, for up to 96 bits by up to 32.
class LongDivider {
 public:
  explicit LongDivider(std::int64_t divisor) : divisor_(divisor), reciprocal_(UINT64_MAX / std::abs(divisor)) {}

  /// As `store_quotient`.
  TAMIS_HD void store(Type type, void* out, Int128 sum, Rounding rounding) const {
    const bool is_short = (sum < 0 ? -sum : sum) >> 96 == 0;
    const bool divides = divisor_ != 1 && !is_float(type) && reciprocal_ > UINT32_MAX && is_short;
    store_quotient(type, out, divides ? quotient(sum, rounding) : sum, divides ? 1 : divisor_, rounding);
  }

 private:
  [[nodiscard]] TAMIS_HD Int128 quotient(Int128 sum, Rounding rounding) const {
    const auto by = static_cast<std::uint64_t>(llabs(divisor_));
    const auto magnitude = static_cast<__uint128_t>(sum < 0 ? -sum : sum);
    auto rest = static_cast<std::uint64_t>(magnitude >> 32);
    const auto next_digit = [&] {
      const auto estimate = static_cast<std::uint64_t>(__uint128_t{rest} * reciprocal_ >> 64);  // At most 1 too low.
      const std::uint64_t digit = estimate + (rest - estimate * by >= by ? 1 : 0);
      rest -= digit * by;
      return digit;
    };
    Int128 result = Int128{next_digit()} << 32;
    rest = rest << 32 | static_cast<std::uint32_t>(magnitude);
    result += next_digit();
    if (rounding == Rounding::nearest_even && 2 * rest + static_cast<std::uint64_t>(result & 1) > by) ++result;
    return (sum < 0) == (divisor_ < 0) ? result : -result;
  }

  std::int64_t divisor_;
  std::uint64_t reciprocal_;
};

}  // namespace tamis::detail
