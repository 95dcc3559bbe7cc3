// Sample types: from a run-time `Type` to a C++ type, and the order that minimum and median use.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/half.hpp"

namespace tamis::detail {

/// Calls `function.operator()<T>()` for the one of `Ts` that `type` names, which must be among them.
template <class T, class... Ts, class Function>
decltype(auto) dispatch_among(Type type, Function&& function) {
  if constexpr (sizeof...(Ts) > 0) {
    if (type != type_of<T>) return dispatch_among<Ts...>(type, function);
  }
  return function.template operator()<T>();
}

/// For the types that a source image may have: `dispatch(type, [&]<class T>() { ... })`.
template <class Function>
decltype(auto) dispatch(Type type, Function&& function) {
  using namespace std;
  return dispatch_among<uint8_t, int8_t, uint16_t, int16_t, int32_t, Half, float, double>(type, function);
}

/// For the types that an output may have.
template <class Function>
decltype(auto) dispatch_any(Type type, Function&& function) {
  return type == Type::i64 ? function.template operator()<std::int64_t>() : dispatch(type, function);
}

constexpr bool is_tuned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::i16 || type == Type::f32;
}

/// `size_of` for a type that has been checked, with no branch.
TAMIS_HD constexpr int bytes_of(Type type) {
  constexpr std::uint64_t digits = [] {
    std::uint64_t all = 0;
    for (std::uint8_t i = 0; i < 16; ++i) all |= std::uint64_t{1} * size_of(Type{i}) << 4 * i;
    return all;
  }();
  return static_cast<int>(digits >> 4 * static_cast<int>(type) & 15);
}

/// Whether a float holds every sample of `type`.
TAMIS_HD constexpr bool fits_f32(Type type) { return size_of(type) <= 2 || type == Type::f32; }

template <class Function>
decltype(auto) dispatch_tuned(Type type, Function&& function) {
  return dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, float>(type, function);
}

template <class T>
concept FloatSample = is_float(type_of<T>);

/// The sample as a number that C++ can compute with.
template <class T>
TAMIS_HD auto value_of(T sample) {
  if constexpr (std::is_same_v<T, Half>) {
    return from_half(sample);
  } else {
    return sample;
  }
}

template <class T>
TAMIS_HD bool is_nan(T sample) {
  return value_of(sample) != value_of(sample);  // NOLINT(misc-redundant-expression)
}

/// The sample at `address`. Exact, except for an `i64` beyond 2^53.
TAMIS_HD inline double load_number(Type type, const void* address) {
  switch (type) {
    case Type::u8: return *static_cast<const std::uint8_t*>(address);
    case Type::i8: return *static_cast<const std::int8_t*>(address);
    case Type::u16: return *static_cast<const std::uint16_t*>(address);
    case Type::i16: return *static_cast<const std::int16_t*>(address);
    case Type::i32: return *static_cast<const std::int32_t*>(address);
    case Type::i64: return static_cast<double>(*static_cast<const std::int64_t*>(address));
    case Type::f16: return from_half(*static_cast<const Half*>(address));
    case Type::f32: return *static_cast<const float*>(address);
    default: return *static_cast<const double*>(address);
  }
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

/// A type's least and greatest values; infinite for floats.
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
    default: return {-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  }
}

}  // namespace tamis::detail
