// A sample's ordinal is its place among the values of its type: an unsigned integer that orders as the numbers do.
// Unlike a key, it makes -0 equal to +0, and all NaNs equal and last. Code that only compares needs to know no more of
// a type.
#pragma once

#include "core/rounding.hpp"

namespace tamis::detail {

/// The bits of `value` as a sample of `type`.
[[gnu::noinline]] TAMIS_HD inline std::uint64_t bits_of(Type type, double value) {
  std::uint64_t bits = 0;
  dispatch(type, [&]<class T>() { bits = bits_as<Key<T>>(to_sample<T>(value)); });
  return bits;
}

/// The reverse, which rounds 64-bit integers.
TAMIS_HD inline double number_of(Type type, std::uint64_t bits) {
  double value = 0;
  dispatch(type, [&]<class T>() { value = static_cast<double>(value_of(bits_as<T>(static_cast<Key<T>>(bits)))); });
  return value;
}

/// `Word` is at least as large as a sample.
template <class Word = std::uint64_t>
struct Ordinals {
  TAMIS_HD explicit Ordinals(Type type)
      : last(~std::uint64_t{0} >> (64 - 8 * bytes_of(type))),
        zero(limits_of(type).low < 0 ? last / 2 + 1 : 0),
        sign(is_float(type) ? zero : 0),
        infinity(is_float(type) ? bits_of(type, HUGE_VAL) : last) {}
  template <class Wider>
  TAMIS_HD explicit Ordinals(const Ordinals<Wider>& other)
      : last(other.last), zero(other.zero), sign(other.sign), infinity(other.infinity) {}

  [[nodiscard]] TAMIS_HD bool is_nan(Word bits) const { return Word(bits & ~sign) > infinity; }
  /// It has no branch, so that loops over it vectorise.
  TAMIS_HD Word operator()(Word bits) const {
    const Word ordinal = Word(bits & sign) != 0 ? Word(sign - (bits ^ sign)) : Word(bits ^ zero);
    return is_nan(bits) ? last : ordinal;
  }
  [[nodiscard]] TAMIS_HD Word bits(Word ordinal) const {
    return ordinal < sign ? Word((sign - ordinal) | sign) : Word(ordinal ^ zero);
  }

  Word last;      ///< The ordinal of NaN, or the greatest of any integer of this size.
  Word zero;      ///< That of 0.
  Word sign;      ///< A float's sign bit.
  Word infinity;  ///< The bits of a float's.
};

/// The ordinals from `low` to `high`; by default none.
struct Interval {
  std::uint64_t low = 1;
  std::uint64_t high = 0;

  template <class Word>
  [[nodiscard]] TAMIS_HD bool contains(Word ordinal) const {
    return (int{ordinal >= static_cast<Word>(low)} & int{ordinal <= static_cast<Word>(high)}) != 0;
  }
};

/// Those of the samples in `range`.
[[gnu::noinline]] TAMIS_HD inline Interval interval_of(Type type, Range range) {
  const Ordinals ordinals(type);
  const auto [least, most] = limits_of(type);
  const bool beyond = range.low > most || (range.low == most && is_wide_integer(type));
  if (!(range.low <= range.high) || beyond || range.high < least) return {};
  if (!is_float(type)) return {ordinals(bits_of(type, ceil(range.low))), ordinals(bits_of(type, floor(range.high)))};
  const std::uint64_t low = bits_of(type, range.low);
  const std::uint64_t high = bits_of(type, range.high);
  return {ordinals(low) + (number_of(type, low) < range.low ? 1 : 0),
          ordinals(high) - (number_of(type, high) > range.high ? 1 : 0)};
}

/// Those of all numbers, which leaves out NaN.
TAMIS_HD inline Interval numbers_of(Type type) { return interval_of(type, {-HUGE_VAL, HUGE_VAL}); }

/// Those of the numbers above `lower`, which is empty or starts at the least.
TAMIS_HD inline Interval numbers_above(Type type, Interval lower) {
  const Interval all = numbers_of(type);
  return lower.low > lower.high ? all : lower.high >= all.high ? Interval{} : Interval{lower.high + 1, all.high};
}

}  // namespace tamis::detail
