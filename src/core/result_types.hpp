// The rules for a filter's default result type. Each recipe names its rule, and `Description` makes it public.
#pragma once

#include "core/sample.hpp"

namespace tamis::detail {

/// For sums with small whole weights of both signs: unsigned types, and 8 and 16 bits, get a wider, signed one.
constexpr Type signed_type(Type type) {
  if (type == Type::u32 || type == Type::u64) return Type::i64;
  return is_float(type) || size_of(type) > 2 ? type : size_of(type) == 1 ? Type::i16 : Type::i32;
}

/// For means, which lie among the samples: their own type, but that of bools is a fraction.
constexpr Type mean_type(Type type) { return type == Type::boolean ? Type::f32 : type; }

/// For results that have fractions which matter: a float type that holds every sample, or comes nearest.
constexpr Type real_type(Type type) { return is_float(type) ? type : fits_f32(type) ? Type::f32 : Type::f64; }

/// For a sum of `count` samples, which saturates only if they have 64 bits.
constexpr Type sum_type(Type type, std::int64_t count) {
  if (is_float(type)) return fits_f32(type) ? Type::f32 : type;
  if (type == Type::u64) return type;
  const auto [low, high] = limits_of(type);
  return low * static_cast<double>(count) >= INT32_MIN && high * static_cast<double>(count) <= INT32_MAX ? Type::i32
                                                                                                         : Type::i64;
}

/// The narrowest type that holds every sample of `a` and of `b`, or f64 if there is none.
constexpr Type common_type(Type a, Type b) {
  if (a == b) return a;
  if (is_float(a) || is_float(b)) return fits_f32(a) && fits_f32(b) ? Type::f32 : Type::f64;
  const auto holds = [](Type wide, Type type) {
    return limits_of(wide).low <= limits_of(type).low && limits_of(type).high <= limits_of(wide).high;
  };
  for (const Type type : {a, b, Type::i16, Type::i32, Type::i64}) {
    if (holds(type, a) && holds(type, b)) return type;
  }
  return Type::f64;
}

/// What keeps a weighted sum from `src` on its way to `dst` within the error bound.
constexpr Type unrounded_sum_type(Type src, Type dst) {
  return fits_f32(src) && dst != Type::f64 ? Type::f32 : Type::f64;
}

}  // namespace tamis::detail
