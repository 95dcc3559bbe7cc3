// The conversions of core/rounding.hpp that most processors lack, in forms that a compiler can vectorise.
#pragma once

#include "core/rounding.hpp"

namespace tamis::detail::cpu::branchless {

inline float from_half(Half half) {
  const std::int32_t magnitude = half.bits & 0x7fff;
  const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
  const auto normal = bits_as<float>((magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23));
  const auto bits = bits_as<std::uint32_t>(magnitude < 0x0400 ? subnormal : normal);
  return bits_as<float>((half.bits & 0x8000U) << 16 | bits);
}

inline Half to_half(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const float magnitude = std::abs(value);
  const std::uint32_t subnormal = bits_as<std::uint32_t>(magnitude + 0.5F) & 0x7ff;  // The last place is 2^-24.
  const std::uint32_t normal = ((bits & 0x7fff'ffff) - (112U << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  const std::uint32_t finite = magnitude < 0x1p-14F ? subnormal : normal;
  const std::uint32_t special = magnitude >= 65520 ? 0x7c00 : 0x7e00;
  return {static_cast<std::uint16_t>((bits >> 16 & 0x8000) | (magnitude < 65520 ? finite : special))};
}

/// A float that rounds to the same f16 or bf16 as `value`. It has 13 bits, and the last is set if any were dropped.
inline float shortened(double value) {
  constexpr std::uint64_t dropped = (std::uint64_t{1} << 40) - 1;
  const auto bits = bits_as<std::uint64_t>(value);
  return static_cast<float>(bits_as<double>((bits | ((bits & dropped) + dropped)) & ~dropped));
}

/// A 64-bit integer, rounded once. Each half goes into the low bits of a power of two.
template <class T>
double to_double(T sample) {
  constexpr double offset = std::is_signed_v<T> ? 0x1p63 : 0;
  const std::uint64_t bits = to_key(sample);
  const auto high = bits_as<double>(bits >> 32 | bits_as<std::uint64_t>(0x1p84));
  const auto low = bits_as<double>((bits & 0xffff'ffff) | bits_as<std::uint64_t>(0x1p52));
  return (high - (0x1p84 + offset + 0x1p52)) + low;
}

/// high x 2^32 + low as a 64-bit integer, saturated. Both are whole, and `low` is from 0 to below 2^32.
template <class T>
T joined(double high, double low) {
  constexpr Limits limits = limits_of(type_of<T>);
  constexpr double least = limits.low * 0x1p-32;
  constexpr double most = limits.high * 0x1p-32 - 1;
  const double upper = high < least ? least : high > most ? most : high;
  const double lower = high < least ? 0 : high > most ? 0x1p32 - 1 : low;
  return static_cast<T>(bits_as<std::uint64_t>(upper + 0x1.8p52) << 32 |
                        (bits_as<std::uint64_t>(lower + 0x1p52) & 0xffff'ffff));
}

/// A whole number, or an infinity, as a 64-bit integer, saturated.
template <class T>
T from_whole(double value) {
  const double high = std::floor(value * 0x1p-32);
  return joined<T>(high, value - high * 0x1p32);
}

/// a - b for integers, saturated.
template <class T>
T difference(T a, T b) {
  const auto wrapped = static_cast<T>(static_cast<Key<T>>(a) - static_cast<Key<T>>(b));
  if constexpr (std::is_unsigned_v<T>) {
    return a > b ? wrapped : 0;
  } else {
    const T limit = a < 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    return static_cast<T>((a ^ b) & (a ^ wrapped)) < 0 ? limit : wrapped;
  }
}

}  // namespace tamis::detail::cpu::branchless
