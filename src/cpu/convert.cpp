#include "cpu/convert.hpp"

#include "core/sample.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class From, class To>
void widen(const std::byte* in, std::byte* out, std::int64_t count) {
  const hn::ScalableTag<To> d;
  const hn::Rebind<From, decltype(d)> narrow;
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto samples = hn::LoadU(narrow, reinterpret_cast<const From*>(in) + i);
    if constexpr (std::is_same_v<To, float>) {
      hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), samples)), d,
                 reinterpret_cast<To*>(out) + i);
    } else {
      hn::StoreU(hn::PromoteTo(d, samples), d, reinterpret_cast<To*>(out) + i);
    }
  }
}

Convert widener(Type from, Type to) {
  if (to == Type::u16) return widen<uint8_t, uint16_t>;
  return dispatch_among<uint8_t, uint16_t, int16_t>(
      from, [&]<class From>() -> Convert { return to == Type::i32 ? widen<From, int32_t> : widen<From, float>; });
}

/// Reverses the order of the negative numbers. It is its own inverse.
template <class V>
HWY_INLINE V unfold(V bits) {
  return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(hn::DFromV<V>(), INT32_MAX)));
}

bool to_ordered(const std::byte* in, std::byte* out, std::int64_t count, std::int32_t nan_key) {
  const hn::ScalableTag<int32_t> d;
  auto any_nan = hn::FirstN(d, 0);
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto bits = hn::LoadU(d, reinterpret_cast<const int32_t*>(in) + i);
    const auto nan = hn::RebindMask(d, hn::IsNaN(hn::BitCast(hn::RebindToFloat<decltype(d)>(), bits)));
    any_nan = hn::Or(any_nan, nan);
    hn::StoreU(hn::IfThenElse(nan, hn::Set(d, nan_key), unfold(bits)), d, reinterpret_cast<int32_t*>(out) + i);
  }
  return !hn::AllFalse(d, any_nan);
}

void from_ordered(std::byte* row, std::int64_t count) {
  const hn::ScalableTag<int32_t> d;
  auto* keys = reinterpret_cast<int32_t*>(row);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) hn::StoreU(unfold(hn::LoadU(d, keys + i)), d, keys + i);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

Convert widener(Type from, Type to) { return TAMIS_DISPATCH(widener)(from, to); }

bool to_ordered(const std::byte* in, std::byte* out, std::int64_t count, std::int32_t nan_key) {
  return TAMIS_DISPATCH(to_ordered)(in, out, count, nan_key);
}

void from_ordered(std::byte* row, std::int64_t count) { TAMIS_DISPATCH(from_ordered)(row, count); }

}  // namespace tamis::detail::cpu
#endif
