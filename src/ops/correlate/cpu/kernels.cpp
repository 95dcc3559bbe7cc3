#include "ops/correlate/cpu/kernels.hpp"

#include "cpu/lookahead.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/correlate/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/tap_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <Arithmetic A, class T, int Height, Shape Of>
void correlate(const Taps& given, const std::byte* const* in, std::byte* const* out, std::int64_t count) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr int vectors = Height == 1 ? 8 : std::is_floating_point_v<T> ? strip_vectors * 3 / 2 : strip_vectors;
  const LaneTaps<A, T> taps(given);
  Lookahead ahead;
  for (std::int64_t x = 0; x < count; x += vectors * lanes) {
    V sums[Height][vectors];
    taps.template sum<Of>(sums, [&](std::int64_t j, std::int64_t at, V* to) TAMIS_INLINED {
      if (at == 0) ahead.fetch<Height == 1 ? vectors / 2 : 2>();
      const T* samples = reinterpret_cast<const T*>(in[j]) + x + at;
      each_of<vectors>([&](int v) TAMIS_INLINED { to[v] = hn::LoadU(d, samples + v * lanes); });
    });
    each_of<Height>([&](int r) TAMIS_INLINED {
      T* row = reinterpret_cast<T*>(out[r]) + x;
      each_of<vectors>([&](int v) TAMIS_INLINED {
        if constexpr (A == Arithmetic::scaled_pairs)
          sums[r][v] = hn::BitCast(d, hn::ConvertTo(hn::Rebind<float, decltype(d)>(), sums[r][v]));
        hn::StoreU(sums[r][v], d, row + v * lanes);
      });
    });
  }
}

template <Arithmetic A, class T>
Correlate shaped_for(const Taps& taps, int rows) {
  return rows == 1          ? correlate<A, T, 1, Shape::grid>
         : taps.across == 1 ? correlate<A, T, rows_at_once, Shape::column>
                            : correlate<A, T, rows_at_once, Shape::grid>;
}

Correlate correlator(const Taps& taps, int rows) {
  using enum Arithmetic;
  switch (taps.arithmetic) {
    case fractions: return shaped_for<fractions, uint16_t>(taps, rows);
    case i16: return shaped_for<i16, int16_t>(taps, rows);
    case pairs: return shaped_for<pairs, int32_t>(taps, rows);
    case scaled_pairs: return correlate<scaled_pairs, int32_t, 1, Shape::row>;
    case i32: return shaped_for<i32, int32_t>(taps, rows);
    case f32: return shaped_for<f32, float>(taps, rows);
    default: return shaped_for<f64, double>(taps, rows);
  }
}

void make_fractions(Type type, const std::byte* in, std::byte* out, std::int64_t count) {
  const hn::ScalableTag<uint16_t> d;
  const auto offset = hn::Set(d, type == Type::i8 ? 0x8000 : 0);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto samples = hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), reinterpret_cast<const uint8_t*>(in) + i);
    hn::StoreU(hn::Xor(hn::ShiftLeft<8>(hn::PromoteTo(d, samples)), offset), d, reinterpret_cast<uint16_t*>(out) + i);
  }
}

template <class T>
void pair_up(const T* in, std::int64_t channels, uint32_t flipped_bits, uint32_t* out, std::int64_t count) {
  const hn::ScalableTag<uint32_t> d;
  const auto load = [=](std::int64_t i) HWY_ATTR {
    const auto samples = hn::LoadU(hn::Rebind<T, decltype(d)>(), in + i);
    if constexpr (sizeof(T) == 4) {
      return hn::BitCast(d, samples);
    } else {
      return hn::BitCast(d, hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), samples));
    }
  };
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto own = std::is_signed_v<T> ? hn::And(load(i), hn::Set(d, 0xffff)) : load(i);
    const auto pair = hn::Or(own, hn::ShiftLeft<16>(load(i + channels)));
    hn::StoreU(sizeof(T) == 1 ? pair : hn::Xor(pair, hn::Set(d, flipped_bits)), d, out + i);
  }
}

void make_pairs(Type type, const std::byte* in, std::int64_t channels, std::byte* out, std::int64_t count) {
  auto* pairs = reinterpret_cast<uint32_t*>(out);
  if (type == Type::i8) return pair_up(reinterpret_cast<const int8_t*>(in), channels, 0, pairs, count);
  if (size_of(type) == 1) return pair_up(reinterpret_cast<const uint8_t*>(in), channels, 0, pairs, count);
  pair_up(reinterpret_cast<const uint16_t*>(in), channels, type == Type::u16 ? 0x8000'8000 : 0, pairs, count);
}

void pair_up_lanes(Type type, std::byte* row, std::int64_t channels, std::int64_t count) {
  pair_up(reinterpret_cast<const int32_t*>(row), channels, type == Type::u16 ? 0x8000'8000 : 0,
          reinterpret_cast<uint32_t*>(row), count);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

Correlate correlator(const Taps& taps, int rows) { return TAMIS_DISPATCH(correlator)(taps, rows); }

void make_fractions(Type type, const std::byte* in, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(make_fractions)(type, in, out, count);
}

void make_pairs(Type type, const std::byte* in, std::int64_t channels, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(make_pairs)(type, in, channels, out, count);
}

void pair_up_lanes(Type type, std::byte* row, std::int64_t channels, std::int64_t count) {
  TAMIS_DISPATCH(pair_up_lanes)(type, row, channels, count);
}

}  // namespace tamis::detail::cpu
#endif
