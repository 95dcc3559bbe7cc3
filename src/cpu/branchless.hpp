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

inline double to_double(std::uint32_t sample) { return static_cast<std::int32_t>(sample ^ 0x8000'0000) + 0x1p31; }

/// A 64-bit integer, rounded once. Each half goes into the low bits of a power of two.
template <class T>
double to_double(T sample) {
  constexpr double offset = std::is_signed_v<T> ? 0x1p63 : 0;
  const std::uint64_t bits = to_key(sample);
  const auto high = bits_as<double>(bits >> 32 | bits_as<std::uint64_t>(0x1p84));
  const auto low = bits_as<double>((bits & 0xffff'ffff) | bits_as<std::uint64_t>(0x1p52));
  return (high - (0x1p84 + offset + 0x1p52)) + low;
}

/// The same as a float. If a double would drop any bits, they are first gathered into one that it keeps.
template <class T>
float to_float(T sample) {
  const auto bits = static_cast<std::uint64_t>(sample);
  const std::uint64_t gathered = (bits | ((bits & 0xfff) + 0xfff)) & ~std::uint64_t{0xfff};
  const bool small = (std::is_signed_v<T> ? bits + (std::uint64_t{1} << 52) : bits) >> 53 == 0;
  return static_cast<float>(to_double(static_cast<T>(small ? bits : gathered)));
}

/// The bits of high x 2^32 + low, saturated to the 2^64 integers from `least` x 2^32 on. All three are whole, and `low`
/// is from 0 to below 2^32.
inline std::uint64_t joined(double high, double low, double least) {
  const double most = least + (0x1p32 - 1);
  const double upper = high < least ? least : high > most ? most : high;
  const double lower = high < least ? 0 : high > most ? 0x1p32 - 1 : low;
  return bits_as<std::uint64_t>(upper + 0x1.8p52) << 32 | (bits_as<std::uint64_t>(lower + 0x1p52) & 0xffff'ffff);
}

/// A whole number, or an infinity, as a 64-bit integer, saturated. GCC would call it, a sample at a time.
template <class T>
[[gnu::always_inline]] inline T from_whole(double value) {
  const double high = std::floor(value * 0x1p-32);
  return static_cast<T>(joined(high, value - high * 0x1p32, std::is_signed_v<T> ? -0x1p31 : 0));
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
