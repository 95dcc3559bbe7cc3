// Order filters work on keys: integers of a sample's size that sort as the samples do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/absence.hpp"

namespace tamis::detail::cpu {

constexpr Type key_type(Type type) {
  switch (size_of(type)) {
    case 1: return Type::u8;
    case 2: return type == Type::u16 ? type : Type::i16;
    case 4: return Type::i32;
    default: return Type::i64;
  }
}

/// Calls `function.operator()<Lane>()` for a type that `key_type` gives.
template <class Function>
decltype(auto) dispatch_keys(Type keys, Function&& function) {
  return dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, std::int32_t, std::int64_t>(keys, function);
}

/// Which end of the keys' range stands for a NaN.
enum class NanKey : std::uint8_t { least, greatest };

/// In place and overrunning. -0 goes below +0. Returns whether there was a NaN, counting those in the overrun.
bool to_keys(Type type, std::byte* row, std::int64_t count, NanKey nan_key);

/// The way back. For floats, either end of the range gives a NaN.
void from_keys(Type type, std::byte* row, std::int64_t count);

/// The same two for order filters that leave missing samples out. Those get the key at one end of the range, and a NaN
/// that is not missing that at the other. The keys in between close up, so that no two samples share one.
class KeyCode {
 public:
  /// `nan_key` is for a NaN that is not missing.
  KeyCode(Type type, const MissingTest& missing, NanKey nan_key);

  void to_keys(std::byte* row, std::int64_t count) const;
  void from_keys(std::byte* row, std::int64_t count) const;

  /// The keys that missing samples have at first, which are two for -0 and +0.
  struct Hole {
    std::int64_t low;
    std::int64_t high;
    bool goes_first;
  };

 private:
  Type type_;
  NanKey nan_key_;
  std::optional<Hole> hole_;  // None if it is in place already.
};

/// Signed keys that take few instructions to make, for kernels that convert a sample each time that they load it. The
/// least sample comes first, or the greatest; a NaN before that, and a missing sample last. See key_lanes.hpp.
struct Ladder {
  /// Where missing samples lie at first. Only an integer's can be `first`.
  enum class Hole : std::uint8_t { last, first, within };

  Ladder(Type type, const MissingTest& missing, bool greatest_first);

  std::int64_t flip = 0;  ///< The bits to invert.
  std::int64_t turn = 0;  ///< A sum with this wraps the NaNs, or the hole, at one end of the range round to the other.
  std::int64_t infinity = 0;  ///< Its bits, as a sample,
  std::int64_t nan = 0;       ///< and those of a result that is NaN.
  Hole hole = Hole::last;
  std::int64_t hole_low = 0;  ///< Their keys, which are two for -0 and +0.
  std::int64_t hole_high = 0;
  std::int64_t missing_key = 0;  ///< The one that a result gets.
};

}  // namespace tamis::detail::cpu
