#include "cpu/keys.hpp"

#include "core/rounding.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/keys.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/key_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class T>
using Signed = std::make_signed_t<Key<T>>;

template <class T, class Change>
HWY_INLINE void change_bits(std::byte* row, std::int64_t count, Change change) {
  const hn::ScalableTag<Signed<T>> d;
  auto* bits = reinterpret_cast<Signed<T>*>(row);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) hn::StoreU(change(hn::LoadU(d, bits + i)), d, bits + i);
}

/// An integer moves by half its range. It is its own inverse.
template <class T, class V>
HWY_INLINE V reordered(V bits) {
  return FloatSample<T> ? mirrored(bits)
                        : hn::Xor(bits, hn::Set(hn::DFromV<V>(), std::numeric_limits<Signed<T>>::min()));
}

void reorder(Type type, std::byte* row, std::int64_t count) {
  dispatch_among<int8_t, uint32_t, uint64_t, Half, BFloat16, float, double>(type, [&]<class T>() HWY_ATTR {
    change_bits<T>(row, count, [](auto bits) HWY_ATTR { return reordered<T>(bits); });
  });
}

bool reorder_floats(Type type, std::byte* row, std::int64_t count, NanKey nan_key) {
  return dispatch_among<Half, BFloat16, float, double>(type, [&]<class T>() HWY_ATTR {
    using Range = std::numeric_limits<Signed<T>>;
    const hn::ScalableTag<Signed<T>> d;
    const auto infinity = hn::Set(d, bits_as<Signed<T>>(to_sample<T>(HUGE_VAL)));
    const auto key = hn::Set(d, nan_key == NanKey::least ? Range::min() : Range::max());
    auto any_nan = hn::FirstN(d, 0);
    change_bits<T>(row, count, [&](auto bits) HWY_ATTR {
      const auto nan = hn::Gt(hn::And(bits, hn::Set(d, Range::max())), infinity);
      any_nan = hn::Or(any_nan, nan);
      return hn::IfThenElse(nan, key, reordered<T>(bits));
    });
    return !hn::AllFalse(d, any_nan);
  });
}

/// Moves the hole to its end, or `back`.
void move_hole(Type keys, std::byte* row, std::int64_t count, KeyCode::Hole hole, bool back) {
  dispatch_keys(keys, [&]<class Lane>() HWY_ATTR {
    // Unsigned keys are compared as signed ones, half the range away.
    using Range = std::numeric_limits<Signed<Lane>>;
    const hn::ScalableTag<Signed<Lane>> d;
    const auto set = [&](std::int64_t key) HWY_ATTR { return hn::Set(d, static_cast<Signed<Lane>>(key)); };
    const auto low = set(hole.low);
    const auto high = set(hole.high);
    const auto end = set(hole.goes_first ? std::numeric_limits<Lane>::min() : std::numeric_limits<Lane>::max());
    const auto minus_one_if_less = [&](auto a, auto b) HWY_ATTR {
      const auto bias = set(std::is_signed_v<Lane> ? 0 : Range::min());
      return hn::VecFromMask(d, hn::Lt(hn::Xor(a, bias), hn::Xor(b, bias)));
    };
    const auto is_hole = [&](auto key) HWY_ATTR { return hn::Or(hn::Eq(key, low), hn::Eq(key, high)); };
    const auto each = [&](auto change) HWY_ATTR { change_bits<Lane>(row, count, change); };
    if (hole.low == (hole.goes_first ? std::numeric_limits<Lane>::max() : std::numeric_limits<Lane>::min())) {
      each([step = set(hole.goes_first == back ? -1 : 1)](auto key) HWY_ATTR { return hn::Add(key, step); });
    } else if (!back && hole.goes_first) {
      each([&](auto key)
               HWY_ATTR { return hn::IfThenElse(is_hole(key), end, hn::Sub(key, minus_one_if_less(key, low))); });
    } else if (!back) {
      each([&](auto key)
               HWY_ATTR { return hn::IfThenElse(is_hole(key), end, hn::Add(key, minus_one_if_less(high, key))); });
    } else {
      // Keys on the far side of the hole stayed, and the others took one step.
      const auto step = set(hole.goes_first ? -1 : 1);
      each([&, first = hole.goes_first](auto key) HWY_ATTR {
        const auto stayed = first ? minus_one_if_less(high, key) : minus_one_if_less(key, low);
        return hn::IfThenElse(hn::Eq(key, end), high, hn::Add(key, hn::AndNot(stayed, step)));
      });
    }
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

void reorder(Type type, std::byte* row, std::int64_t count) {
  if (type != key_type(type) && type != Type::boolean) TAMIS_DISPATCH(reorder)(type, row, count);
}

bool reorder_floats(Type type, std::byte* row, std::int64_t count, NanKey nan_key) {
  return TAMIS_DISPATCH(reorder_floats)(type, row, count, nan_key);
}

void move_hole(Type keys, std::byte* row, std::int64_t count, KeyCode::Hole hole, bool back) {
  TAMIS_DISPATCH(move_hole)(keys, row, count, hole, back);
}

}  // namespace

bool to_keys(Type type, std::byte* row, std::int64_t count, NanKey nan_key) {
  if (is_float(type)) return reorder_floats(type, row, count, nan_key);
  reorder(type, row, count);
  return false;
}

void from_keys(Type type, std::byte* row, std::int64_t count) { reorder(type, row, count); }

KeyCode::KeyCode(Type type, const MissingTest& missing, NanKey nan_key) : type_(type), nan_key_(nan_key) {
  if (!missing) return;
  const bool goes_first = nan_key == NanKey::greatest;
  if (std::isnan(missing.value)) {
    nan_key_ = goes_first ? NanKey::least : NanKey::greatest;
    return;
  }
  const auto [least, most] = limits_of(key_type(type));
  const std::int64_t key = dispatch(type, [&]<class T>() -> std::int64_t {
    const Key<T> unsigned_key = to_key(to_sample<T>(missing.value));
    return least == 0 ? unsigned_key : from_key<std::make_signed_t<Key<T>>>(unsigned_key);
  });
  const std::int64_t end = to_sample<std::int64_t>(goes_first ? least : most);
  if (key != end) hole_ = {key - (is_float(type) && missing.value == 0 ? 1 : 0), key, goes_first};
}

Ladder::Ladder(Type type, const MissingTest& missing, bool greatest_first) {
  dispatch(type, [&]<class T>() {
    using Lane = std::make_signed_t<Key<T>>;
    using Range = std::numeric_limits<Lane>;
    flip = (limits_of(type).low == 0 ? Range::min() : 0) ^ (greatest_first ? -1 : 0);
    if constexpr (FloatSample<T>) {
      const bool nan_first = !missing || !std::isnan(missing.value);
      infinity = bits_as<Lane>(to_sample<T>(HUGE_VAL));
      turn = nan_first ? Range::max() - infinity : infinity - Range::max();
      nan = nan_first == greatest_first ? Range::max() : -1;
    }
    if (!missing || std::isnan(missing.value)) return;
    const auto key_of = [&](double value) -> std::int64_t {
      const auto ascending = from_key<Lane>(to_key(to_sample<T>(value)));
      return static_cast<Lane>(static_cast<Key<T>>(greatest_first ? ~ascending : ascending) +
                               static_cast<Key<T>>(turn));
    };
    const bool is_zero = missing.value == 0;
    missing_key = key_of(is_zero ? 0.0 : missing.value);
    const std::int64_t other = is_zero ? key_of(-0.0) : missing_key;
    hole_low = std::min(missing_key, other);
    hole_high = std::max(missing_key, other);
    hole = hole_low == Range::max()                      ? Hole::last
           : hole_low == Range::min() && !FloatSample<T> ? Hole::first
                                                         : Hole::within;
    if (hole == Hole::first) turn = -1;
  });
}

void KeyCode::to_keys(std::byte* row, std::int64_t count) const {
  cpu::to_keys(type_, row, count, nan_key_);
  if (hole_) move_hole(key_type(type_), row, count, *hole_, false);
}

void KeyCode::from_keys(std::byte* row, std::int64_t count) const {
  if (hole_) move_hole(key_type(type_), row, count, *hole_, true);
  cpu::from_keys(type_, row, count);
}

}  // namespace tamis::detail::cpu
#endif
