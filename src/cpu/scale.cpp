#include "cpu/scale.hpp"

#include <bit>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scale.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/sample_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class To, class V>
HWY_INLINE void store_saturated(V wholes, To* out) {
  const hn::DFromV<V> d;
  const hn::Rebind<To, decltype(d)> narrow;
  // Highway 1.0.3 drops the sixteenth bit of what it demotes to bytes.
  hn::StoreU(hn::DemoteTo(narrow, sizeof(To) == 1 ? hn::Min(wholes, hn::Set(d, UINT8_MAX)) : wholes), narrow, out);
}

template <class From, class To>
void scale_in_doubles(const Epilogue& epilogue, const From* in, To* out, std::int64_t count) {
  const hn::ScalableTag<double> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const auto scaled = [d, in, factor = hn::Set(d, epilogue.factor), term = hn::Set(d, epilogue.term)](std::int64_t i)
                          HWY_ATTR { return hn::Add(hn::Mul(load_as(d, in + i), factor), term); };
  if constexpr (std::is_same_v<To, float>) {
    const hn::Rebind<To, decltype(d)> narrow;
#pragma GCC unroll 2
    for (std::int64_t i = 0; i < count; i += lanes) hn::StoreU(hn::DemoteTo(narrow, scaled(i)), narrow, out + i);
  } else {
    const hn::Repartition<int32_t, decltype(d)> d32;
    const auto rounded = [&](std::int64_t i) HWY_ATTR {
      auto value = scaled(i);
      if constexpr (std::is_same_v<From, float>)
        value = hn::Clamp(hn::IfThenElseZero(hn::Eq(value, value), value), hn::Set(d, -0x1p30), hn::Set(d, 0x1p30));
      return hn::BitCast(d32, hn::Add(value, hn::Set(d, whole_in_low_bits<double>)));
    };
    for (std::int64_t i = 0; i < count; i += 2 * lanes)
      store_saturated(hn::ConcatEven(d32, rounded(i + lanes), rounded(i)), out + i);
  }
}

/// A double holds the product of two floats exactly. So with no offset, one fused operation rounds as the doubles do.
template <class From, class To>
void multiply_in_floats(float by, const From* in, To* out, std::int64_t count) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> d32;
  const auto factor = hn::Set(d, by);
  const auto offset = hn::Set(d, whole_in_low_bits<float>);
  for (std::int64_t i = 0; i < count; i += hn::MaxLanes(d)) {
    const auto sum = hn::MulAdd(load_as(d, in + i), factor, offset);
    // The bits of floats that are not negative are in order, so a sum that is far from `offset` saturates.
    const auto bits = hn::BitCast(d32, hn::IfThenElse(hn::Eq(sum, sum), hn::ZeroIfNegative(sum), offset));
    store_saturated(hn::Sub(bits, hn::BitCast(d32, offset)), out + i);
  }
}

/// Floats round to the same bytes as doubles do, except near a tie. A vector that has one of those is done again.
///
/// From 256 to 512, a float's bits are a byte and 15 bits of fraction. A half and the greatest error are added too, so
/// the byte is rounded, and the fraction is less than twice that error near a tie.
void estimate_in_floats(const Epilogue& epilogue, const float* in, std::uint8_t* out, std::int64_t count) {
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> d32;
  const hn::Rebind<std::uint8_t, decltype(d)> d8;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  // In units of the last place, of which each of three roundings may take a half, and more if the offset is large.
  const std::uint32_t error = std::bit_ceil(static_cast<std::uint32_t>(3 + std::abs(epilogue.term) / 256));
  const auto factor = hn::Set(d, static_cast<float>(epilogue.factor));
  const auto term = hn::Set(d, static_cast<float>(epilogue.term + 256.5 + error * 0x1p-15));
  const auto clear_of_ties = hn::Set(d32, 0x8000 - 2 * error);
  const auto least = hn::Set(d, 256.5F);  // NaN must become this too, which `Max` does not promise.
  for (std::int64_t i = 0; i < count; i += lanes) {
    const auto value = hn::MulAdd(hn::LoadU(d, in + i), factor, term);
    const auto bits = hn::BitCast(d32, hn::Min(hn::IfThenElse(hn::Gt(value, least), value, least), hn::Set(d, 511.5F)));
    if (hn::AllFalse(d32, hn::Eq(hn::And(bits, clear_of_ties), hn::Zero(d32))))
      hn::StoreU(hn::TruncateTo(d8, hn::ShiftRight<15>(bits)), d8, out + i);
    else
      scale_in_doubles(epilogue, in + i, out + i, lanes);
  }
}

template <class From, class To>
void scale_samples(const Epilogue& epilogue, const From* in, To* out, std::int64_t count) {
  if constexpr (HWY_NATIVE_FMA && std::is_integral_v<To>) {
    const auto factor = static_cast<float>(epilogue.factor);
    if (factor == epilogue.factor && epilogue.term == 0) return multiply_in_floats(factor, in, out, count);
  }
  if constexpr (HWY_NATIVE_FMA && std::is_same_v<From, float> && std::is_same_v<To, std::uint8_t>) {
    if (std::isnormal(static_cast<float>(epilogue.factor)) && std::abs(epilogue.term) < 0x1p14)
      return estimate_in_floats(epilogue, in, out, count);
  }
  scale_in_doubles(epilogue, in, out, count);
}

std::int64_t scale_leading(const Stencil& stencil, const std::byte* results, std::byte* out, std::int64_t count) {
  count -= count % hn::MaxLanes(hn::ScalableTag<float>());
  dispatch_tuned(stencil.result, [&]<class From>() HWY_ATTR {
    dispatch_tuned(stencil.dst.type, [&]<class To>() HWY_ATTR {
      scale_samples(stencil.epilogue, reinterpret_cast<const From*>(results), reinterpret_cast<To*>(out), count);
    });
  });
  return count;
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

std::int64_t scale_leading(const Stencil& stencil, const std::byte* results, std::byte* out, std::int64_t count) {
  const Epilogue& epilogue = stencil.epilogue;
  // Integers are not clamped until they are in 32 bits.
  const bool fits = epilogue.kind == Epilogue::Kind::scale && stencil.rounding == Rounding::nearest_even &&
                    is_tuned(stencil.result) && is_tuned(stencil.dst.type) && has_simd() &&
                    (is_float(stencil.result) ||
                     std::abs(epilogue.factor) * limits_of(stencil.result).high + std::abs(epilogue.term) < 0x1p30);
  return fits ? TAMIS_DISPATCH(scale_leading)(stencil, results, out, count) : 0;
}

}  // namespace tamis::detail::cpu
#endif
