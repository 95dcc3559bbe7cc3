// From a result to a sample: round, then saturate.
#pragma once

#include <cmath>

#include "core/sample.hpp"

namespace tamis::detail {

/// `value` as a `T`. Floats round to nearest even whatever `rounding` says; NaN becomes the integer 0.
template <class T>
TAMIS_HD T to_sample(double value, Rounding rounding = Rounding::nearest_even) {
  if constexpr (std::is_same_v<T, Half>) {
    return to_half(value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat(value);
  } else if constexpr (FloatSample<T>) {
    return static_cast<T>(value);
  } else {
    using Range = std::numeric_limits<T>;
    if (is_nan(value)) return 0;
    if (value <= static_cast<double>(Range::min())) return Range::min();
    if (value >= static_cast<double>(Range::max())) return Range::max();
    return static_cast<T>(rounding == Rounding::nearest_even ? rint(value) : trunc(value));
  }
}

/// `value` as a sample of `type` would hold it.
inline double as_sample(Type type, double value) {
  return dispatch(type, [&]<class T>() -> double { return value_of(to_sample<T>(value)); });
}

/// An exact integer as a `T`: saturated, or for a float rounded once.
template <class T>
TAMIS_HD T whole_to_sample(Int128 value) {
  if constexpr (std::is_integral_v<T>) {
    constexpr Int128 low = std::numeric_limits<T>::min();
    constexpr Int128 high = std::numeric_limits<T>::max();
    return static_cast<T>(value < low ? low : value > high ? high : value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat(value);
  } else {
    return to_sample<T>(static_cast<double>(value));
  }
}

/// The exact quotient, rounded. `divisor` is not 0.
template <class Int>
TAMIS_HD Int divide_rounded(Int sum, Int divisor, Rounding rounding) {
  const Int quotient = sum / divisor;
  if (rounding == Rounding::toward_zero) return quotient;
  const Int remainder = sum - quotient * divisor;
  const Int past = remainder < 0 ? -remainder : remainder;
  const Int short_of = (divisor < 0 ? -divisor : divisor) - past;
  if (past < short_of || (past == short_of && quotient % 2 == 0)) return quotient;
  return (sum < 0) == (divisor < 0) ? quotient + 1 : quotient - 1;
}

/// The same for a sum beyond 64 bits, without the cost of a 128-bit division. Each step takes 50 bits off what
/// remains.
TAMIS_HD inline Int128 divide_wide(Int128 sum, std::int64_t divisor, Rounding rounding) {
  const std::int64_t by = divisor < 0 ? -divisor : divisor;
  const double reciprocal = (1 - 0x1p-50) / static_cast<double>(by);  // No step may overshoot.
  Int128 rest = sum < 0 ? -sum : sum;
  Int128 quotient = 0;
  while (rest >= by) {
    const auto estimate = static_cast<Int128>(static_cast<double>(rest) * reciprocal);
    const Int128 step = estimate > 0 ? estimate : 1;
    quotient += step;
    rest -= step * by;
  }
  if (rounding == Rounding::nearest_even && 2 * rest + (quotient & 1) > by) ++quotient;
  return (sum < 0) == (divisor < 0) ? quotient : -quotient;
}

/// Stores `value` as a sample of a run-time type of floats. Out of line, since a kernel may have many ways to it.
[[gnu::noinline]] TAMIS_HD inline void store_float(Type type, void* address, double value) {
  dispatch_among<float, double, Half, BFloat16>(type,
                                                [&]<class T>() { *static_cast<T*>(address) = to_sample<T>(value); });
}

/// Stores `value`, saturated, as a sample of a run-time type of integers.
TAMIS_HD inline void store_whole(Type type, void* address, Int128 value) {
  const int size = bytes_of(type);
  const bool is_signed = type == Type::i8 || type == Type::i16 || type == Type::i32 || type == Type::i64;
  const Int128 high = type == Type::boolean ? 1 : UINT64_MAX >> (64 - 8 * size + (is_signed ? 1 : 0));
  const Int128 low = is_signed ? ~high : 0;
  const auto bits = static_cast<std::uint64_t>(value < low ? low : value > high ? high : value);
  if (size == 1) *static_cast<std::uint8_t*>(address) = static_cast<std::uint8_t>(bits);
  if (size == 2) *static_cast<std::uint16_t*>(address) = static_cast<std::uint16_t>(bits);
  if (size == 4) *static_cast<std::uint32_t*>(address) = static_cast<std::uint32_t>(bits);
  if (size == 8) *static_cast<std::uint64_t*>(address) = bits;
}

/// Stores a float result as a sample of a run-time type.
TAMIS_HD inline void store_number(Type type, void* address, double value, Rounding rounding) {
  if (is_float(type)) return store_float(type, address, value);
  const auto magnitude = Int128{to_sample<std::uint64_t>(fabs(value), rounding)};
  store_whole(type, address, value < 0 ? -magnitude : magnitude);
}

/// Stores the exact `sum` / `divisor` as a sample of a run-time type.
TAMIS_HD inline void store_quotient(Type type, void* address, Int128 sum, std::int64_t divisor, Rounding rounding) {
  const auto narrow = static_cast<std::int64_t>(sum);
  const bool fits = sum == narrow && narrow != INT64_MIN;
  if (is_float(type)) {
    const double total = fits ? static_cast<double>(narrow) : static_cast<double>(sum);
    return store_float(type, address, total / static_cast<double>(divisor));
  }
  store_whole(type, address,
              divisor == 1 ? sum
              : fits       ? divide_rounded(narrow, divisor, rounding)
                           : divide_wide(sum, divisor, rounding));
}

/// A sum of products that may outgrow 128 bits, as a separable kernel's of 64-bit samples can. No integer type holds
/// such a sum over any divisor, so then an estimate of it will do.
class WideSum {
 public:
  TAMIS_HD void add(Int128 term, std::int32_t weight) {
    wrapped_ += static_cast<__uint128_t>(term) * static_cast<__uint128_t>(Int128{weight});
    estimate_ += static_cast<double>(term) * weight;
  }

  TAMIS_HD void store(Type type, void* address, std::int64_t divisor, Rounding rounding) const {
    if (fabs(estimate_) < 0x1.8p126)
      return store_quotient(type, address, static_cast<Int128>(wrapped_), divisor, rounding);
    store_number(type, address, estimate_ / static_cast<double>(divisor), rounding);
  }

 private:
  __uint128_t wrapped_ = 0;
  double estimate_ = 0;
};

/// The mean of two samples, rounded once.
template <class T>
TAMIS_HD T mean_of(T a, T b, Rounding rounding) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(
        divide_rounded<std::conditional_t<sizeof(T) == 8, Int128, std::int64_t>>(Int128{a} + b, 2, rounding));
  } else {
    const double x = value_of(a);
    const double y = value_of(b);
    return to_sample<T>(fabs(x) > 1e300 || fabs(y) > 1e300 ? x / 2 + y / 2 : (x + y) / 2, rounding);
  }
}

/// `sample` + `height`: exact and saturated for integers, whose heights are whole.
template <class T>
TAMIS_HD T raised(T sample, double height) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8)
    return whole_to_sample<T>(Int128{sample} + static_cast<std::int64_t>(height));
  else
    return to_sample<T>(value_of(sample) + height);
}

/// A product that is never fused into a sum, so that both back ends round alike.
template <class Float>
TAMIS_HD Float unfused_product(Float a, Float b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Float, float>)
    return __fmul_rn(a, b);
  else
    return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

}  // namespace tamis::detail
