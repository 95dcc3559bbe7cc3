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
  } else if constexpr (FloatSample<T>) {
    return static_cast<T>(value);
  } else {
    using Range = std::numeric_limits<T>;
    if (is_nan(value)) return 0;
    if (value <= static_cast<double>(Range::min())) return Range::min();
    if (value >= static_cast<double>(Range::max())) return Range::max();
    return static_cast<T>(rounding == Rounding::nearest_even ? rint(value) : value);
  }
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

/// Stores a float result as a sample of a run-time type.
TAMIS_HD inline void store_number(Type type, void* address, double value, Rounding rounding) {
  const auto store = [&](auto* sample) {
    *sample = to_sample<std::remove_pointer_t<decltype(sample)>>(value, rounding);
  };
  switch (type) {
    case Type::u8: return store(static_cast<std::uint8_t*>(address));
    case Type::i8: return store(static_cast<std::int8_t*>(address));
    case Type::u16: return store(static_cast<std::uint16_t*>(address));
    case Type::i16: return store(static_cast<std::int16_t*>(address));
    case Type::i32: return store(static_cast<std::int32_t*>(address));
    case Type::i64: return store(static_cast<std::int64_t*>(address));
    case Type::f16: return store(static_cast<Half*>(address));
    case Type::f32: return store(static_cast<float*>(address));
    default: return store(static_cast<double*>(address));
  }
}

/// Stores the exact `sum` / `divisor` as a sample of a run-time type.
TAMIS_HD inline void store_quotient(Type type, void* address, Int128 sum, std::int64_t divisor, Rounding rounding) {
  const auto narrow = static_cast<std::int64_t>(sum);
  const bool fits = sum == narrow && narrow != INT64_MIN;
  if (is_float(type)) {
    const double total = fits ? static_cast<double>(narrow) : static_cast<double>(sum);
    return store_number(type, address, total / static_cast<double>(divisor), rounding);
  }
  const Int128 wide = fits ? divide_rounded(narrow, divisor, rounding) : divide_rounded<Int128>(sum, divisor, rounding);
  const auto quotient = wide > INT64_MAX ? INT64_MAX : wide < INT64_MIN ? INT64_MIN : static_cast<std::int64_t>(wide);
  if (type == Type::i64) {
    *static_cast<std::int64_t*>(address) = quotient;
  } else {
    store_number(type, address, static_cast<double>(quotient), rounding);
  }
}

/// The mean of two samples, rounded once.
template <class T>
TAMIS_HD T mean_of(T a, T b, Rounding rounding) {
  const double x = value_of(a);
  const double y = value_of(b);
  return to_sample<T>(fabs(x) > 1e300 || fabs(y) > 1e300 ? x / 2 + y / 2 : (x + y) / 2, rounding);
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
