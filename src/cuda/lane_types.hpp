// Tiled kernels are compiled for a few lane types, and a tile converts other samples as it loads and stores them.
//
// A signed or float lane holds a sample's value. An unsigned one holds its key, which has the sample's size and order
// (see `KeyCode`); an unsigned sample or a bool is its own key.
#pragma once

#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// The key of missing samples, if a tile is to move it to the end of the order that NaN does not take. See `HoleCode`.
struct Hole {
  std::uint64_t key = 0;    ///< As it is seen from that end's opposite: complemented, if it moves to the least.
  bool has_a_twin = false;  ///< Whether the next key is missing too, as those of -0 and +0 are.
  bool moves_in = false;    ///< Whether it moves on the way into the tile,
  bool moves_out = false;   ///< and back on the way out.
};

/// The types in a kernel's planes `in` and `out`.
struct Lanes {
  Type in;
  Type out;
  bool nan_last = false;  ///< Whether a NaN's key is the greatest, not the least.
  Hole hole = {};

  /// For a kernel that takes the samples' bits, whatever they mean.
  static Lanes as_stored(const Stencil& stencil) { return {stencil.src.type, stencil.result}; }

  /// For the first and the second of two passes, with lanes of the type `between` in the image that joins them.
  [[nodiscard]] Lanes up_to(Type between) const {
    return {in, between, nan_last, {hole.key, hole.has_a_twin, hole.moves_in, false}};
  }
  [[nodiscard]] Lanes on_from(Type between) const {
    return {between, out, nan_last, {hole.key, hole.has_a_twin, false, hole.moves_out}};
  }

  [[nodiscard]] bool are_wide() const { return in == Type::f64; }
};

TAMIS_HD constexpr bool holds_keys(Type lane) {
  return lane == Type::u8 || lane == Type::u16 || lane == Type::u32 || lane == Type::u64;
}

constexpr Type key_lane(Type type) {
  return size_of(type) == 1 ? Type::u8 : size_of(type) == 2 ? Type::u16 : size_of(type) == 4 ? Type::u32 : Type::u64;
}

/// The narrowest lane that holds the values of `type`. A 64-bit integer is rounded.
constexpr Type value_lane(Type type) {
  if (is_tuned(type)) return type;
  return type == Type::boolean ? Type::u8 : type == Type::i8 ? Type::i16 : fits_f32(type) ? Type::f32 : Type::f64;
}

/// The lane for minima and maxima.
constexpr Type order_lane(Type type) { return is_tuned(type) ? type : key_lane(type); }

/// Sums in doubles. They are exact for integers, and their quotients round as the exact ones do, below this.
inline constexpr Lanes wide_lanes{Type::f64, Type::f64};
inline constexpr double wide_sum_limit = 0x1p52;

/// The lanes for sums that 32 bits hold, or `wide_lanes` if the types need them anyway. `is_blur()` says whether no
/// weight is negative and they add up to 1. Then no result leaves the samples' range, and whatever is added to each
/// sample is added to the result, so keys will do for i8 and bool.
template <class IsBlur>
Lanes sum_lanes(const Stencil& stencil, bool exact, IsBlur is_blur) {
  const Type src = stencil.src.type;
  const Type result = stencil.result;
  const bool keys_round_alike = src == Type::boolean || (src == Type::i8 && stencil.rounding == Rounding::nearest_even);
  if (keys_round_alike && result == src && is_blur()) return {Type::u8, Type::u8};
  const Type out = is_tuned(result) || result == Type::i32 ? result
                   : size_of(result) == 1                  ? Type::i16
                   : exact || result == Type::f64          ? Type::f64
                                                           : Type::f32;
  return value_lane(src) == Type::f64 || out == Type::f64 ? wide_lanes : Lanes{value_lane(src), out};
}

/// The greatest magnitude that a lane may hold for an integer sample of `type`.
TAMIS_HD inline double greatest_in_lane(Type type) {
  const Limits limits = limits_of(bytes_of(type) == 1 ? Type::u8 : type);
  return fmax(limits.high, -limits.low);
}

}  // namespace tamis::detail::gpu
