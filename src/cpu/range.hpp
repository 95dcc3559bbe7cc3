// Tests samples against a `Range`, in a form that vectorises for every type.
#pragma once

#include <functional>

#include "cpu/epilogue.hpp"

namespace tamis::detail::cpu {

/// `InRange`, except that floats do not become doubles. A short one's key is compared with those of the range's ends.
template <class T>
class RangeTest : public InRange<T> {
 public:
  using InRange<T>::InRange;
};

template <>
class RangeTest<float> {
 public:
  explicit RangeTest(Range range) : low_(static_cast<float>(range.low)), high_(static_cast<float>(range.high)) {
    if (low_ < range.low) low_ = std::nextafter(low_, INFINITY);
    if (high_ > range.high) high_ = std::nextafter(high_, -INFINITY);
  }

  bool operator()(float sample) const { return (int{sample >= low_} & int{sample <= high_}) != 0; }

 private:
  float low_;
  float high_;
};

template <class T>
  requires(is_short_float(type_of<T>))
class RangeTest<T> {
 public:
  explicit RangeTest(Range range) {
    if (!(range.low <= range.high)) return;
    const T low = to_sample<T>(range.low);
    const T high = to_sample<T>(range.high);
    low_ = key_of(low) + (value_of(low) < range.low ? 1 : 0);
    high_ = key_of(high) - (value_of(high) > range.high ? 1 : 0);
  }

  bool operator()(T sample) const { return (int{key_of(sample) >= low_} & int{key_of(sample) <= high_}) != 0; }

 private:
  /// Both zeros have the key 0, and NaNs lie beyond the infinities.
  static std::int16_t key_of(T sample) {
    const int magnitude = sample.bits & 0x7fff;
    return static_cast<std::int16_t>(sample.bits > 0x7fff ? -magnitude : magnitude);
  }

  std::int16_t low_ = 1;
  std::int16_t high_ = 0;
};

/// Writes 1 for each of `count` samples that is in a range, and 0 for the others. `marks` may be `samples`.
using Marker = std::function<void(const std::byte* samples, std::uint8_t* marks, std::int64_t count)>;
Marker marker_for(Type type, Range range);

}  // namespace tamis::detail::cpu
