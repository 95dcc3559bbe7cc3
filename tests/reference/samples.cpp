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

/// A float of 16 bits.
struct Format {
  int fraction_bits;
  int least_exponent;  ///< Of a normal number. The greatest is 1 minus this.

  static Format of(Type type) { return type == Type::f16 ? Format{10, -14} : Format{7, -126}; }

  /// `value` is a multiple of 2 to this power.
  [[nodiscard]] int step(Real value) const { return std::max(std::ilogb(value), least_exponent) - fraction_bits; }
  [[nodiscard]] int infinity_bits() const { return 0x7fff >> fraction_bits << fraction_bits; }

  [[nodiscard]] Real round(Real value) const {
    if (value == 0 || !std::isfinite(value)) return value;
    const Real rounded = std::ldexp(std::rint(std::ldexp(value, -step(value))), step(value));
    return std::abs(rounded) >= std::ldexp(Real{1}, 2 - least_exponent) ? std::copysign(infinity, value) : rounded;
  }

  [[nodiscard]] Real decode(std::uint16_t bits) const {
    const int exponent = (bits & 0x7fff) >> fraction_bits;
    const int fraction = bits % (1 << fraction_bits);
    const int whole = exponent == 0 ? fraction : fraction + (1 << fraction_bits);
    Real magnitude = std::ldexp(Real{1} * whole, std::max(exponent, 1) - 1 + least_exponent - fraction_bits);
    if ((bits & 0x7fff) >= infinity_bits())
      magnitude = fraction == 0 ? infinity : std::numeric_limits<Real>::quiet_NaN();
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }

  [[nodiscard]] std::uint16_t encode(Real value) const {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (value == 0) return sign;
    if (!std::isfinite(value)) return sign | infinity_bits() | (std::isnan(value) ? 1 << (fraction_bits - 1) : 0);
    const int exponent = step(value) + fraction_bits - least_exponent;
    return sign | ((exponent << fraction_bits) + static_cast<int>(std::ldexp(std::abs(value), -step(value))));
  }
};

}  // namespace

Real load(Type type, const std::byte* sample) {
  switch (type) {
    case Type::boolean:
    case Type::u8: return read<std::uint8_t>(sample);
    case Type::i8: return read<std::int8_t>(sample);
    case Type::u16: return read<std::uint16_t>(sample);
    case Type::i16: return read<std::int16_t>(sample);
    case Type::i32: return read<std::int32_t>(sample);
    case Type::i64: return read<std::int64_t>(sample);
    case Type::u32: return read<std::uint32_t>(sample);
    case Type::u64: return read<std::uint64_t>(sample);
    case Type::bf16:
    case Type::f16: return Format::of(type).decode(read<std::uint16_t>(sample));
    case Type::f32: return read<float>(sample);
    default: return read<double>(sample);
  }
}

void store(Type type, std::byte* sample, Real value) {
  switch (type) {
    case Type::boolean:
    case Type::u8: return write(sample, static_cast<std::uint8_t>(value));
    case Type::i8: return write(sample, static_cast<std::int8_t>(value));
    case Type::u16: return write(sample, static_cast<std::uint16_t>(value));
    case Type::i16: return write(sample, static_cast<std::int16_t>(value));
    case Type::i32: return write(sample, static_cast<std::int32_t>(value));
    case Type::i64: return write(sample, static_cast<std::int64_t>(value));
    case Type::u32: return write(sample, static_cast<std::uint32_t>(value));
    case Type::u64: return write(sample, static_cast<std::uint64_t>(value));
    case Type::bf16:
    case Type::f16: return write(sample, Format::of(type).encode(value));
    case Type::f32: return write(sample, static_cast<float>(value));
    default: return write(sample, static_cast<double>(value));
  }
}

Real lowest(Type type) {
  using enum Type;
  return type == boolean || type == u8 || type == u16 || type == u32 || type == u64 ? 0 : -highest(type) - 1;
}

Real highest(Type type) {
  switch (type) {
    case Type::u8: return UINT8_MAX;
    case Type::i8: return INT8_MAX;
    case Type::u16: return UINT16_MAX;
    case Type::i16: return INT16_MAX;
    case Type::i32: return INT32_MAX;
    case Type::i64: return INT64_MAX;
    case Type::u32: return UINT32_MAX;
    case Type::u64: return UINT64_MAX;
    case Type::boolean: return 1;
    default: return infinity;
  }
}

Real to_sample(Type type, Real value, Rounding rounding) {
  if (type == Type::f16 || type == Type::bf16) return Format::of(type).round(value);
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
