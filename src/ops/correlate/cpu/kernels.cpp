#include "ops/correlate/cpu/kernels.hpp"

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/correlate/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <Arithmetic A, class V>
HWY_INLINE V multiply_add(V samples, V weight, V sum) {
  if constexpr (A == Arithmetic::fractions) {
    return hn::Add(sum, hn::MulHigh(samples, weight));
  } else if constexpr (A == Arithmetic::pairs) {
    const hn::DFromV<V> d;
    const hn::Repartition<int16_t, decltype(d)> d16;
    V upper = hn::Zero(d);
    const V lower =
        hn::ReorderWidenMulAccumulate(d, hn::BitCast(d16, samples), hn::BitCast(d16, weight), hn::Zero(d), upper);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(lower, upper));
  } else if constexpr (A == Arithmetic::i16 || A == Arithmetic::i32) {
    return hn::Add(sum, hn::Mul(samples, weight));
  } else {
    return hn::MulAdd(samples, weight, sum);
  }
}

/// Stops the compiler from loading a vector again for each use, which doubles the loads that limit these loops.
template <class V>
HWY_INLINE void keep_in_register([[maybe_unused]] V& vector) {
#if HWY_ARCH_X86
  asm("" : "+v"(vector.raw));
#endif
}

/// Keeps a block of `Height` rows of sums in registers. A weight outside the window is skipped, never taken as zero,
/// which would spread NaN.
template <Arithmetic A, class T, int Height, bool OneColumn = false>
void correlate(const Taps& taps, const std::byte* const* in, std::byte* const* out, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr int vectors = Height == 1 ? 8 : std::is_floating_point_v<T> ? 6 : 4;  // For 16 registers.
  const auto* weights = reinterpret_cast<const T*>(taps.weights.data());
  const std::int64_t across = OneColumn ? 1 : taps.across;
  const std::int64_t down = taps.down;
  const std::int64_t step = taps.step;

  for (std::int64_t x = 0; x < count; x += vectors * lanes) {
    hn::Vec<decltype(d)> sums[Height][vectors];
    for (auto& row : sums) {
      for (auto& sum : row) sum = hn::Set(d, static_cast<T>(taps.bias));
    }
    // Adds input row j to the output rows from `First` to `Last`.
    const auto add_row = [&]<int First, int Last>(std::int64_t j) HWY_ATTR {
      const T* samples = reinterpret_cast<const T*>(in[j]) + x;
      for (std::int64_t i = 0; i < across; ++i, samples += step) {
        hn::Vec<decltype(d)> weight[Height];
        for (int r = First; r <= Last; ++r) weight[r] = hn::Set(d, weights[(j - r) * across + i]);
#pragma GCC unroll 8
        for (int v = 0; v < vectors; ++v) {
          auto vector = hn::LoadU(d, samples + v * lanes);
          if constexpr (Last > First) keep_in_register(vector);
          for (int r = First; r <= Last; ++r) sums[r][v] = multiply_add<A>(vector, weight[r], sums[r][v]);
        }
      }
    };
    add_row.template operator()<0, 0>(0);
    if constexpr (Height == 2) {
      for (std::int64_t j = 1; j < down; ++j) add_row.template operator()<0, 1>(j);
      add_row.template operator()<1, 1>(down);
    } else {
      for (std::int64_t j = 1; j < down; ++j) add_row.template operator()<0, 0>(j);
    }
    for (int r = 0; r < Height; ++r) {
      T* row = reinterpret_cast<T*>(out[r]) + x;
      for (int v = 0; v < vectors; ++v) hn::StoreU(sums[r][v], d, row + v * lanes);
    }
  }
}

template <Arithmetic A, class T>
Correlate shaped_for(const Taps& taps) {
  return !taps.shares_rows  ? correlate<A, T, 1>
         : taps.across == 1 ? correlate<A, T, rows_at_once, true>
                            : correlate<A, T, rows_at_once>;
}

Correlate correlator(const Taps& taps) {
  using enum Arithmetic;
  switch (taps.arithmetic) {
    case fractions: return shaped_for<fractions, uint16_t>(taps);
    case i16: return shaped_for<i16, int16_t>(taps);
    case pairs: return shaped_for<pairs, int32_t>(taps);
    case i32: return shaped_for<i32, int32_t>(taps);
    case f32: return shaped_for<f32, float>(taps);
    default: return shaped_for<f64, double>(taps);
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
    return hn::BitCast(d, hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), samples));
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

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

Correlate correlator(const Taps& taps) { return TAMIS_DISPATCH(correlator)(taps); }

void make_fractions(Type type, const std::byte* in, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(make_fractions)(type, in, out, count);
}

void make_pairs(Type type, const std::byte* in, std::int64_t channels, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(make_pairs)(type, in, channels, out, count);
}

}  // namespace tamis::detail::cpu
#endif
