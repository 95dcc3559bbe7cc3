#include "cpu/present.hpp"

#include "cpu/convert.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/present.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/quotient_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

template <class D, class V, class T>
HWY_INLINE void store_digits(D /*d*/, V first, V second, T* to) {
  const hn::RebindToUnsigned<D> bits;
  hn::StoreInterleaved2(hn::BitCast(bits, first), hn::BitCast(bits, second), bits, reinterpret_cast<Key<T>*>(to));
}

void split_digits(const PresentSums& sums, const std::byte* samples, std::byte* digits, std::int64_t count) {
  dispatch_among<std::int32_t, float, double>(sums.lanes, [&]<class Lane>() HWY_ATTR {
    const hn::ScalableTag<Lane> d;
    const auto* in = reinterpret_cast<const Lane*>(samples);
    auto* out = reinterpret_cast<Lane*>(digits);
    const bool nan = std::isnan(sums.absence.is_missing.value);
    const auto sentinel = hn::Set(d, static_cast<Lane>(nan ? 0 : sums.absence.is_missing.value));
    const auto scale = hn::Set(d, static_cast<Lane>(sums.scale));
    const int bits = sums.count_bits;
    for (std::int64_t i = 0, end = count; i < end; i += hn::Lanes(d)) {
      auto value = hn::LoadU(d, in + i);
      const auto present = nan ? hn::Eq(value, value) : hn::Not(hn::Eq(value, sentinel));
      if constexpr (std::is_integral_v<Lane>) {
        if (bits != 0) {
          hn::StoreU(hn::IfThenElseZero(present, hn::Add(hn::ShiftLeftSame(value, bits), scale)), d, out + i);
          continue;
        }
      } else {
        value = hn::Mul(value, scale);
      }
      store_digits(d, hn::IfThenElseZero(present, value), hn::IfThenElseZero(present, scale), out + 2 * i);
    }
  });
}

/// It overruns both rows.
template <class Number, class Lane>
void divide(const PresentSums& sums, const Lane* in, Number* out, std::int64_t count) {
  const hn::ScalableTag<Number> d;
  const hn::Rebind<Lane, decltype(d)> lanes;
  const hn::RebindToUnsigned<decltype(lanes)> words;
  const auto number = [&](auto lane) HWY_ATTR {
    if constexpr (std::is_same_v<Number, Lane>)
      return lane;
    else if constexpr (sizeof(Number) == sizeof(Lane))
      return hn::ConvertTo(d, lane);
    else
      return hn::PromoteTo(d, lane);
  };
  const auto finish = [=, quotient = PresentDivider<Number>(sums)](std::int64_t i, auto sum, auto weight)
                          HWY_ATTR { hn::StoreU(quotient(sum, weight), d, out + i); };
  if constexpr (std::is_integral_v<Lane>) {
    const int bits = sums.count_bits;
    for (std::int64_t i = 0; i < count && bits != 0; i += hn::Lanes(d)) {
      const auto both = hn::LoadU(lanes, in + i);
      finish(i, number(hn::ShiftRightSame(both, bits)), number(hn::And(both, hn::Set(lanes, (1 << bits) - 1))));
    }
    if (bits != 0) return;
  }
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::Vec<decltype(words)> sum;
    hn::Vec<decltype(words)> weight;
    hn::LoadInterleaved2(words, reinterpret_cast<const Key<Lane>*>(in) + 2 * i, sum, weight);
    finish(i, number(hn::BitCast(lanes, sum)), number(hn::BitCast(lanes, weight)));
  }
}

/// For a blur whose sums a float does not hold. An estimate is within a step, and its remainder corrects it.
void divide_wholes(const PresentSums& sums, const std::int32_t* in, std::int32_t* out, std::int64_t count) {
  const hn::ScalableTag<std::int32_t> d;
  const hn::RebindToUnsigned<decltype(d)> words;
  const hn::Rebind<float, decltype(d)> floats;
  const auto missing = hn::Set(d, static_cast<std::int32_t>(sums.absence.out));
  for (std::int64_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::Vec<decltype(words)> digits[2];
    hn::LoadInterleaved2(words, reinterpret_cast<const std::uint32_t*>(in) + 2 * i, digits[0], digits[1]);
    const auto sum = hn::BitCast(d, digits[0]);
    const auto weight = hn::BitCast(d, digits[1]);
    const auto estimate = hn::NearestInt(tame_quotients(hn::ConvertTo(floats, sum), hn::ConvertTo(floats, weight)));
    const auto twice_the_rest = hn::ShiftLeft<1>(hn::Sub(sum, hn::Mul(estimate, weight)));
    const auto limit = hn::Sub(weight, hn::And(estimate, hn::Set(d, 1)));
    const auto step = hn::Sub(hn::VecFromMask(d, hn::Lt(twice_the_rest, hn::Neg(limit))),
                              hn::VecFromMask(d, hn::Gt(twice_the_rest, limit)));
    hn::StoreU(hn::IfThenElse(hn::Eq(weight, hn::Zero(d)), missing, hn::Add(estimate, step)), d, out + i);
  }
}

void divide_digits(const PresentSums& sums, const std::byte* in, Type type, void* out, std::int64_t count) {
  if (type == Type::i32)
    return divide_wholes(sums, reinterpret_cast<const std::int32_t*>(in), static_cast<std::int32_t*>(out), count);
  dispatch_among<std::int32_t, float, double>(sums.lanes, [&]<class Lane>() HWY_ATTR {
    if constexpr (sizeof(Lane) == 4) {
      if (type == Type::f32) return divide(sums, reinterpret_cast<const Lane*>(in), static_cast<float*>(out), count);
    }
    divide(sums, reinterpret_cast<const Lane*>(in), static_cast<double*>(out), count);
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

void split_digits(const PresentSums& sums, const std::byte* samples, std::byte* digits, std::int64_t count) {
  TAMIS_DISPATCH(split_digits)(sums, samples, digits, count);
}

void divide_digits(const PresentSums& sums, const std::byte* in, Type type, void* out, std::int64_t count) {
  TAMIS_DISPATCH(divide_digits)(sums, in, type, out, count);
}

}  // namespace

void PresentSums::read(const RowReader& reader, std::int64_t row, std::byte* out) const {
  // The samples wait in the row's second half. The digits do not overtake them.
  std::byte* samples = out + (digits() - 1) * reader.samples() * size_of(lanes);
  read_as(lanes, reader, row, samples);
  split_digits(*this, samples, out, reader.samples());
}

Type PresentSums::quotient_type() const {
  // Below 2^23, a float's quotient is a tie only if the exact one is.
  const bool stays_exact = largest_sum * std::abs(gain.numerator * gain.denominator) < 0x1p23;
  const bool floats = lanes != Type::f64 && fits_f32(stencil.dst.type) &&
                      (gain.exact ? stays_exact : std::abs(gain.numerator) < 0x1p100);
  return floats ? Type::f32 : Type::f64;
}

void PresentSums::write(const std::byte* sums, const RowWriter& writer, std::int64_t y) const {
  const bool stays_whole = lanes == Type::i32 && digits() == 2 && is_blur();
  const Type type = stays_whole ? Type::i32 : quotient_type();
  writer.write_from(y, [&](std::byte* out) {
    for (std::int64_t first = 0; first < writer.samples(); first += stretch) {
      const std::int64_t count = std::min(stretch, writer.samples() - first);
      alignas(cache_line) double results[stretch];  // A whole number of vectors.
      divide_digits(*this, sums + first * digits() * size_of(lanes), type, results, count);
      convert_row(type, results, stencil.dst.type, out + first * size_of(stencil.dst.type), count, stencil.rounding);
    }
  });
}

}  // namespace tamis::detail::cpu
#endif
