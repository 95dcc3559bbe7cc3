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

void widen_integers(Type from, const std::byte* in, Type to, std::byte* out, std::int64_t count) {
  if (size_of(to) == 2) return (from == Type::i8 ? widen<int8_t, int16_t> : widen<uint8_t, uint16_t>)(in, out, count);
  dispatch_among<uint8_t, int8_t, uint16_t, int16_t>(with_bool_as_u8(from), [&]<class From>() {
    (to == Type::i32 ? widen<From, int32_t> : widen<From, float>)(in, out, count);
  });
}

/// Each digit goes into the low bits of 2^52, with its sign bit flipped if it has one.
template <class Digit>
void split(Type type, const Digit* in, double* out, std::int64_t count) {
  const hn::ScalableTag<double> d;
  const hn::RebindToUnsigned<decltype(d)> d64;
  const hn::Rebind<uint32_t, decltype(d)> d32;
  const int digits = size_of(type) / static_cast<int>(sizeof(Digit));
  double bases[2 * hn::MaxLanes(d)];
  for (int i = 0; i < std::ssize(bases); ++i)
    bases[i] = 0x1p52 + (limits_of(type).low < 0 && (i + 1) % digits == 0 ? top_bit<Digit> : 0);
  const auto convert = [=](std::int64_t i, auto base) HWY_ATTR {
    const auto narrow = hn::LoadU(hn::Rebind<Digit, decltype(d)>(), in + i);
    hn::Vec<decltype(d64)> bits;
    if constexpr (sizeof(Digit) == 4) bits = hn::PromoteTo(d64, narrow);
    if constexpr (sizeof(Digit) == 2) bits = hn::PromoteTo(d64, hn::PromoteTo(d32, narrow));
    hn::StoreU(hn::Sub(hn::Xor(hn::BitCast(d, bits), base), base), d, out + i);
  };
  const auto first = hn::LoadU(d, bases);
  const auto second = hn::LoadU(d, bases + hn::Lanes(d));
  for (std::int64_t i = 0; i < count * digits; i += 2 * hn::Lanes(d)) {
    convert(i, first);
    convert(i + hn::Lanes(d), second);
  }
}

void split_integers(Type type, int digits, const std::byte* in, double* out, std::int64_t count) {
  if (size_of(type) == 4 * digits) return split(type, reinterpret_cast<const uint32_t*>(in), out, count);
  split(type, reinterpret_cast<const uint16_t*>(in), out, count);
}

void scale_row(Type lanes, std::byte* row, std::int64_t count, double factor) {
  dispatch_among<float, double>(lanes, [=]<class T>() HWY_ATTR {
    const hn::ScalableTag<T> d;
    const auto times = hn::Set(d, static_cast<T>(factor));
    auto* values = reinterpret_cast<T*>(row);
#pragma GCC unroll 4
    for (std::int64_t i = 0, end = count; i < end; i += hn::Lanes(d))
      hn::StoreU(hn::Mul(hn::LoadU(d, values + i), times), d, values + i);
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

void widen_integers(Type from, const std::byte* in, Type to, std::byte* out, std::int64_t count) {
  TAMIS_DISPATCH(widen_integers)(from, in, to, out, count);
}

void split_integers(Type type, int digits, const std::byte* in, double* out, std::int64_t count) {
  TAMIS_DISPATCH(split_integers)(type, digits, in, out, count);
}

}  // namespace

void read_as(Type lanes, const RowReader& reader, std::int64_t row, std::byte* out) {
  const Type type = reader.type();
  if (lanes == type || lanes == Type::f64 || is_float(type)) return reader.read(row, lanes, out);
  widen_integers(type, reader.row(row), lanes, out, reader.samples());
}

void read_digits(int digits, const RowReader& reader, std::int64_t row, std::byte* out) {
  split_integers(reader.type(), digits, reader.row(row), reinterpret_cast<double*>(out), reader.samples());
}

void scale_row(Type lanes, std::byte* row, std::int64_t count, double factor) {
  TAMIS_DISPATCH(scale_row)(lanes, row, count, factor);
}

}  // namespace tamis::detail::cpu
#endif
