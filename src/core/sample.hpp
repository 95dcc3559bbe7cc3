// Sample types: from a run-time `Type` to a C++ type, and the order that minimum and median use.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/half.hpp"

namespace tamis::detail {

/// Calls `function.operator()<T>()` for the one of `Ts` that `type` names, which must be among them.
template <class T, class... Ts, class Function>
constexpr decltype(auto) dispatch_among(Type type, Function&& function) {
  if constexpr (sizeof...(Ts) > 0) {
    if (type != type_of<T>) return dispatch_among<Ts...>(type, function);
  }
  return function.template operator()<T>();
}

/// For every sample type: `dispatch(type, [&]<class T>() { ... })`.
template <class Function>
constexpr decltype(auto) dispatch(Type type, Function&& function) {
  using namespace std;
  return dispatch_among<uint8_t, float, uint16_t, int16_t, double, int32_t, int64_t, uint32_t, uint64_t, int8_t, bool,
                        Half, BFloat16>(type, function);
}

/// The types that kernels are compiled for, in lanes of up to 32 bits.
constexpr bool is_tuned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::i16 || type == Type::f32;
}

/// For code that reads a bool as the byte that it is. That saves a copy of it, and loops over bools do not vectorise.
TAMIS_HD constexpr Type with_bool_as_u8(Type type) { return type == Type::boolean ? Type::u8 : type; }

/// `size_of` for a type that has been checked, with no branch.
TAMIS_HD constexpr int bytes_of(Type type) {
  constexpr std::uint64_t digits = [] {
    std::uint64_t all = 0;
    for (std::uint8_t i = 0; i < 16; ++i) all |= std::uint64_t{1} * size_of(Type{i}) << 4 * i;
    return all;
  }();
  return static_cast<int>(digits >> 4 * static_cast<int>(type) & 15);
}

/// Whether a double cannot hold every sample of `type`.
TAMIS_HD constexpr bool is_wide_integer(Type type) { return type == Type::i64 || type == Type::u64; }

/// Whether it is an integer of 32 or 64 bits.
constexpr bool is_long_integer(Type type) { return !is_float(type) && size_of(type) >= 4; }

/// Whether a float holds every sample of `type`.
TAMIS_HD constexpr bool fits_f32(Type type) { return size_of(type) <= 2 || type == Type::f32; }

template <class Function>
constexpr decltype(auto) dispatch_tuned(Type type, Function&& function) {
  return dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, float>(type, function);
}

template <class T>
concept FloatSample = is_float(type_of<T>);

/// The sample as a number that C++ can compute with.
template <class T>
TAMIS_HD auto value_of(T sample) {
  if constexpr (std::is_same_v<T, Half>) {
    return from_half(sample);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return from_bfloat(sample);
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<std::uint8_t>(sample);
  } else {
    return sample;
  }
}

template <class T>
TAMIS_HD bool is_nan(T sample) {
  return value_of(sample) != value_of(sample);  // NOLINT(misc-redundant-expression)
}

/// The sample at `address` as a `Number`. A double is exact except for 64-bit integers beyond 2^53, and an `Int128` is
/// for integers.
template <class Number = double>
TAMIS_HD Number load_number(Type type, const void* address) {
  return dispatch(type, [&]<class T>() -> Number {
    if constexpr (FloatSample<T> && !std::is_floating_point_v<Number>)
      return 0;
    else
      return static_cast<Number>(value_of(*static_cast<const T*>(address)));
  });
}

/// The unsigned integer of `Bytes` bytes.
template <int Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// Calls `function.operator()<Word>()` with the unsigned integer that is as large as a sample of `type`.
template <class Function>
decltype(auto) dispatch_size(Type type, Function&& function) {
  switch (size_of(type)) {
    case 1: return function.template operator()<std::uint8_t>();
    case 2: return function.template operator()<std::uint16_t>();
    case 4: return function.template operator()<std::uint32_t>();
    default: return function.template operator()<std::uint64_t>();
  }
}

template <class T>
using Key = Unsigned<sizeof(T)>;

template <class T>
inline constexpr Key<T> top_bit = Key<T>{1} << (8 * sizeof(T) - 1);

/// An unsigned integer that orders as the sample does, with -0 below +0. NaNs fall beyond either infinity.
template <class T>
TAMIS_HD Key<T> to_key(T sample) {
  const auto bits = bits_as<Key<T>>(sample);
  if constexpr (FloatSample<T>) {
    return bits & top_bit<T> ? ~bits : bits | top_bit<T>;
  } else {
    return std::is_signed_v<T> ? bits ^ top_bit<T> : bits;
  }
}

template <class T>
TAMIS_HD T from_key(Key<T> key) {
  if constexpr (FloatSample<T>) {
    return bits_as<T, Key<T>>(key & top_bit<T> ? key ^ top_bit<T> : ~key);
  } else {
    return bits_as<T, Key<T>>(std::is_signed_v<T> ? key ^ top_bit<T> : key);
  }
}

/// The lesser or greater sample, or a NaN if either is one.
template <bool Maximum, class T>
TAMIS_HD T extremum(T a, T b) {
  if (is_nan(a)) return a;
  if (is_nan(b)) return b;
  return (to_key(a) < to_key(b)) == Maximum ? b : a;
}

/// A type's least and greatest values; infinite for floats. The greatest 64-bit integers are rounded up.
struct Limits {
  double low;
  double high;
};

constexpr Limits limits_of(Type type) {
  switch (type) {
    case Type::u8: return {0, 0xff};
    case Type::i8: return {-0x80, 0x7f};
    case Type::u16: return {0, 0xffff};
    case Type::i16: return {-0x8000, 0x7fff};
    case Type::i32: return {-0x1p31, 0x1p31 - 1};
    case Type::i64: return {-0x1p63, 0x1p63};
    case Type::u32: return {0, 0x1p32 - 1};
    case Type::u64: return {0, 0x1p64};
    case Type::boolean: return {0, 1};
    default: return {-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  }
}

/// Tests samples against a `Range`, exactly, and for integers in their own type.
template <class T>
class InRange {
 public:
  explicit InRange(Range range) {
    if constexpr (FloatSample<T>) {
      low_ = range.low, high_ = range.high;
    } else {
      constexpr Limits limits = limits_of(type_of<T>);
      const double low = std::ceil(std::max(range.low, limits.low));
      const double high = std::floor(std::min(range.high, limits.high));
      const bool beyond = sizeof(T) == 8 && low >= limits.high;
      if (low > high || beyond) return;
      low_ = static_cast<Bound>(low);
      high_ = high >= limits.high ? std::numeric_limits<T>::max() : static_cast<Bound>(high);
    }
  }

  /// It has no branch, so that loops over it vectorise.
  TAMIS_HD bool operator()(T sample) const {
    return (int{value_of(sample) >= low_} & int{value_of(sample) <= high_}) != 0;
  }

 private:
  using Bound = std::conditional_t<FloatSample<T>, double, decltype(value_of(T{}))>;
  Bound low_ = 1;
  Bound high_ = 0;
};

}  // namespace tamis::detail
