#include "cpu/keys.hpp"

#include "core/rounding.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/keys.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Signed = std::make_signed_t<Key<T>>;

template <class T, class Change>
HWY_INLINE void change_bits(std::byte* row, std::int64_t count, Change change) {
  const hn::ScalableTag<Signed<T>> d;
  auto* bits = reinterpret_cast<Signed<T>*>(row);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) hn::StoreU(change(hn::LoadU(d, bits + i)), d, bits + i);
}

/// Moves an integer by half its range, or reverses the order of the negative floats. It is its own inverse.
template <class T, class V>
HWY_INLINE V reordered(V bits) {
  using Range = std::numeric_limits<Signed<T>>;
  const hn::DFromV<V> d;
  if constexpr (FloatSample<T>) {
    return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(d, Range::max())));
  } else {
    return hn::Xor(bits, hn::Set(d, Range::min()));
  }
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

}  // namespace

bool to_keys(Type type, std::byte* row, std::int64_t count, NanKey nan_key) {
  if (is_float(type)) return reorder_floats(type, row, count, nan_key);
  reorder(type, row, count);
  return false;
}

void from_keys(Type type, std::byte* row, std::int64_t count) { reorder(type, row, count); }

}  // namespace tamis::detail::cpu
#endif
