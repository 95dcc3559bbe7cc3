#include "reference/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tamis::reference {
namespace {

static_assert(std::numeric_limits<Real>::digits >= 64, "Real must hold an i64");
constexpr Real infinity = std::numeric_limits<Real>::infinity();

template <class T>
T read(const std::byte* sample) {
  T value;
  std::memcpy(&value, sample, sizeof value);
  return value;
}

template <class T>
void write(std::byte* sample, T value) {
  std::memcpy(sample, &value, sizeof value);
}

/// A binary16 number is a multiple of 2 to this power.
int half_step(Real value) { return std::max(std::ilogb(value), -14) - 10; }

Real round_to_half(Real value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const Real rounded = std::ldexp(std::rint(std::ldexp(value, -half_step(value))), half_step(value));
  return std::abs(rounded) > 65504 ? std::copysign(infinity, value) : rounded;
}

Real decode_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  Real magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? infinity : std::numeric_limits<Real>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint16_t encode_half(Real value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (value == 0) return sign;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
  const int step = half_step(value);
  return sign | (((step + 24) << 10) + static_cast<int>(std::ldexp(std::abs(value), -step)));
}

}  // namespace

Real load(Type type, const std::byte* sample) {
  switch (type) {
    case Type::u8: return read<std::uint8_t>(sample);
    case Type::i8: return read<std::int8_t>(sample);
    case Type::u16: return read<std::uint16_t>(sample);
    case Type::i16: return read<std::int16_t>(sample);
    case Type::i32: return read<std::int32_t>(sample);
    case Type::i64: return read<std::int64_t>(sample);
    case Type::f16: return decode_half(read<std::uint16_t>(sample));
    case Type::f32: return read<float>(sample);
    default: return read<double>(sample);
  }
}

void store(Type type, std::byte* sample, Real value) {
  switch (type) {
    case Type::u8: return write(sample, static_cast<std::uint8_t>(value));
    case Type::i8: return write(sample, static_cast<std::int8_t>(value));
    case Type::u16: return write(sample, static_cast<std::uint16_t>(value));
    case Type::i16: return write(sample, static_cast<std::int16_t>(value));
    case Type::i32: return write(sample, static_cast<std::int32_t>(value));
    case Type::i64: return write(sample, static_cast<std::int64_t>(value));
    case Type::f16: return write(sample, encode_half(value));
    case Type::f32: return write(sample, static_cast<float>(value));
    default: return write(sample, static_cast<double>(value));
  }
}

Real lowest(Type type) { return type == Type::u8 || type == Type::u16 ? 0 : -highest(type) - 1; }

Real highest(Type type) {
  switch (type) {
    case Type::u8: return UINT8_MAX;
    case Type::i8: return INT8_MAX;
    case Type::u16: return UINT16_MAX;
    case Type::i16: return INT16_MAX;
    case Type::i32: return INT32_MAX;
    case Type::i64: return INT64_MAX;
    default: return infinity;
  }
}

Real to_sample(Type type, Real value, Rounding rounding) {
  if (type == Type::f16) return round_to_half(value);
  if (type == Type::f32) return static_cast<float>(value);
  if (type == Type::f64) return static_cast<double>(value);
  if (std::isnan(value)) return 0;
  const Real whole = rounding == Rounding::nearest_even ? std::rint(value) : std::trunc(value);
  return whole == 0 ? 0 : std::clamp(whole, lowest(type), highest(type));  // Integers have no -0.
}

Expected Expected::around(Real value, Real error, Type type, Rounding rounding) {
  if (!std::isfinite(value)) error = 0;
  return {to_sample(type, value - error, rounding), to_sample(type, value + error, rounding)};
}

bool Expected::accepts(Real sample) const {
  if (std::isnan(low)) return std::isnan(sample);
  return low <= sample && sample <= high && (!signed_zero || std::signbit(sample) == std::signbit(low));
}

}  // namespace tamis::reference
