// The 16-bit floats in software, so that they round alike everywhere.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/portable.hpp"
#include "tamis/types.hpp"

namespace tamis::detail {

/// `std::bit_cast`, for device code too.
template <class To, class From>
TAMIS_HD To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

TAMIS_HD inline float from_half(Half half) {
  const std::uint32_t sign = (half.bits & 0x8000U) << 16;
  const std::uint32_t magnitude = half.bits & 0x7fffU;
  if (magnitude >= 0x7c00) return bits_as<float>(sign | 0x7f80'0000U | magnitude << 13);
  if (magnitude >= 0x0400) return bits_as<float>(sign | ((magnitude << 13) + (112U << 23)));
  return bits_as<float>(sign | bits_as<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

/// Rounds once, to nearest even.
TAMIS_HD inline Half to_half(double value) {
  const auto bits = bits_as<std::uint64_t>(value);
  const auto sign = static_cast<std::uint32_t>(bits >> 48 & 0x8000);
  const auto magnitude = bits_as<double>(bits << 1 >> 1);
  std::uint64_t result = 0;
  if (!(magnitude < 65520)) {
    result = magnitude >= 65520 ? 0x7c00 : 0x7e00;
  } else if (magnitude < 0x1p-14) {
    result = bits_as<std::uint64_t>(magnitude + 0x1p28) & 0x7ff;  // The sum's last place is 2^-24.
  } else {
    const std::uint64_t rebased = bits_as<std::uint64_t>(magnitude) - (std::uint64_t{1008} << 52);
    result = (rebased + (std::uint64_t{1} << 41) - 1 + (rebased >> 42 & 1)) >> 42;
  }
  return {static_cast<std::uint16_t>(sign | result)};
}

TAMIS_HD inline float from_bfloat(BFloat16 sample) { return bits_as<float>(std::uint32_t{sample.bits} << 16); }

/// Rounds to nearest even.
TAMIS_HD inline BFloat16 to_bfloat(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const bool nan = bits << 1 > 0xff00'0000;
  return {static_cast<std::uint16_t>((nan ? bits | 0x40'0000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

/// Rounds a double or an integer once. On the way it becomes whichever of the two floats around it is odd, which cannot
/// be mistaken for a tie.
template <class Number>
TAMIS_HD BFloat16 to_bfloat(Number value) {
  const auto near = static_cast<float>(value);
  const auto bits = bits_as<std::uint32_t>(near);
  if (bits << 1 >= 0xff00'0000 || static_cast<Number>(near) == value) return to_bfloat(near);
  const bool overshot = value < 0 ? static_cast<Number>(near) < value : static_cast<Number>(near) > value;
  return to_bfloat(bits_as<float>((bits - (overshot ? 1 : 0)) | 1));
}

}  // namespace tamis::detail
