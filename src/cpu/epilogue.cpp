// These are plain loops, which the compiler vectorises for each of Highway's targets.
#include "cpu/epilogue.hpp"

#include <algorithm>

#include "cpu/branchless.hpp"
#include "cpu/scale.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/epilogue.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/sample_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// Whether vectors convert between doubles and integers of 64 bits.
constexpr bool converts_longs = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;

template <class T, class Value>
void widen(const T* in, Value* out, std::int64_t count) {
  if constexpr (std::is_same_v<T, Half> && std::is_same_v<Value, float>) {
    const hn::ScalableTag<Value> d;
    const hn::Rebind<hwy::float16_t, decltype(d)> halves;
    constexpr std::int64_t lanes = hn::MaxLanes(d);
    const std::int64_t whole = converts_halves ? count / lanes * lanes : 0;
    for (std::int64_t i = 0; i < whole; i += lanes)
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(in) + i)), d, out + i);
    for (std::int64_t i = whole; i < count; ++i) out[i] = branchless::from_half(in[i]);
  } else if constexpr (std::is_same_v<T, Half>) {
    float floats[stretch];
    widen(in, floats, count);
    widen(floats, out, count);
  } else if constexpr (std::is_same_v<T, bool>) {
    widen(reinterpret_cast<const std::uint8_t*>(in), out, count);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 2 && std::is_floating_point_v<Value>) {
    const hn::ScalableTag<Value> d;
    constexpr std::int64_t lanes = hn::MaxLanes(d);
    const std::int64_t whole = count / lanes * lanes;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < whole; i += lanes) {
      const auto samples =
          hn::PromoteTo(hn::Rebind<int32_t, decltype(d)>(), hn::LoadU(hn::Rebind<T, decltype(d)>(), in + i));
      if constexpr (sizeof(Value) == 4) hn::StoreU(hn::ConvertTo(d, samples), d, out + i);
      if constexpr (sizeof(Value) == 8) hn::StoreU(hn::PromoteTo(d, samples), d, out + i);
    }
    std::copy(in + whole, in + count, out + whole);
  } else if constexpr (is_wide_integer(type_of<T>) && std::is_same_v<Value, float>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = branchless::to_float(in[i]);
  } else if constexpr (!converts_longs && (is_wide_integer(type_of<T>) || type_of<T> == Type::u32) &&
                       std::is_same_v<Value, double>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = branchless::to_double(in[i]);
  } else {
    for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<Value>(value_of(in[i]));
  }
}

/// Up to a stretch of samples as `Value`s: where they are, if that is their type, and else in `room`.
template <class Value>
const Value* widened(Type type, const std::byte* samples, Value* room, std::int64_t count) {
  return dispatch(type, [&]<class T>() HWY_ATTR -> const Value* {
    const auto* in = reinterpret_cast<const T*>(samples);
    if constexpr (std::is_same_v<T, Value>) {
      return in;
    } else {
      widen(in, room, count);
      return room;
    }
  });
}

/// Floats that become 8 or 16 bits, which a compiler packs slowly.
template <class T, class Value, class Stored>
void pack_floats(const Value* values, Stored* out, std::int64_t count, Rounding rounding) {
  const hn::ScalableTag<Value> d;
  const hn::Rebind<Stored, decltype(d)> narrow;
  const hn::Rebind<int32_t, decltype(d)> d32;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr Limits limits = limits_of(type_of<T>);
  const auto magic = hn::Set(d, whole_in_low_bits<Value>);
  const auto pack = [&](const Value* from, Stored* to) HWY_ATTR {
    const auto given = hn::LoadU(d, from);
    auto number =
        hn::Clamp(hn::IfThenElseZero(hn::Eq(given, given), given), hn::Set(d, limits.low), hn::Set(d, limits.high));
    if (rounding == Rounding::toward_zero) number = hn::Trunc(number);
    number = hn::Add(number, magic);
    if constexpr (sizeof(Value) == 4) {
      hn::StoreU(hn::DemoteTo(narrow, hn::Sub(hn::BitCast(d32, number), hn::BitCast(d32, magic))), narrow, to);
    } else {
      const auto bits = hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), number);
      hn::StoreU(hn::BitCast(narrow, hn::TruncateTo(hn::RebindToUnsigned<decltype(narrow)>(), bits)), narrow, to);
    }
  };
  // The last vector overlaps the one before. It is read first, since `out` may be `values`.
  const std::int64_t last = std::max<std::int64_t>(count - lanes, 0);
  Value few[lanes] = {};
  Stored packed[lanes];
  if (count < lanes) std::copy_n(values, count, few);
  pack(count < lanes ? few : values + last, packed);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < last; i += lanes) pack(values + i, out + i);
  count < lanes ? std::copy_n(packed, count, out) : std::copy_n(packed, lanes, out + last);
}

template <class T, class Value>
void narrow_to_integers(const Value* values, T* out, std::int64_t count, Rounding rounding) {
  if constexpr (!TAMIS_SIMD) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = to_sample<T>(values[i], rounding);
  } else if constexpr (sizeof(T) < 4) {
    pack_floats<T>(values, reinterpret_cast<decltype(value_of(T{}))*>(out), count, rounding);
  } else {
    const auto store = [=](auto round) HWY_ATTR {
      constexpr Limits limits = limits_of(type_of<T>);
      const Value* in = values;
      T* samples = out;
      for (std::int64_t i = 0, end = count; i < end; ++i) {
        const double number = is_nan(in[i]) ? 0 : in[i];
        if constexpr (sizeof(T) == 8 && converts_longs) {
          const double raised = number < limits.low ? limits.low : number;
          const auto whole = static_cast<T>(round(raised < limits.high ? raised : 0));
          samples[i] = raised < limits.high ? whole : std::numeric_limits<T>::max();
        } else if constexpr (sizeof(T) == 8) {
          samples[i] = branchless::from_whole<T>(round(number));
        } else {
          const double raised = number < limits.low ? limits.low : number;
          samples[i] = static_cast<T>(round(raised > limits.high ? limits.high : raised));
        }
      }
    };
    if (rounding == Rounding::toward_zero) return store([](double x) HWY_ATTR { return std::trunc(x); });
    store([](double x) HWY_ATTR { return std::nearbyint(x); });
  }
}

template <class T, class Value>
void narrow(const Value* values, T* out, std::int64_t count, Rounding rounding) {
  if constexpr (std::is_same_v<Value, Int128>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = whole_to_sample<T>(values[i]);
  } else if constexpr (std::is_floating_point_v<T>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(values[i]);
  } else if constexpr (std::is_integral_v<T>) {
    narrow_to_integers(values, out, count, rounding);
  } else if constexpr (std::is_same_v<Value, double>) {
    float floats[stretch];
    for (std::int64_t i = 0; i < count; ++i) floats[i] = branchless::shortened(values[i]);
    narrow(floats, out, count, rounding);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    for (std::int64_t i = 0; i < count; ++i) out[i].bits = to_bfloat(values[i]).bits;
  } else {
    const hn::ScalableTag<Value> d;
    const hn::Rebind<hwy::float16_t, decltype(d)> halves;
    constexpr std::int64_t lanes = hn::MaxLanes(d);
    const std::int64_t whole = converts_halves ? count / lanes * lanes : 0;
    for (std::int64_t i = 0; i < whole; i += lanes)
      hn::StoreU(hn::DemoteTo(halves, hn::LoadU(d, values + i)), halves, reinterpret_cast<hwy::float16_t*>(out) + i);
    for (std::int64_t i = whole; i < count; ++i) out[i].bits = branchless::to_half(values[i]).bits;
  }
}

/// A function, since a store of bytes might change what a lambda has captured, and that stops a loop from vectorising.
template <class Value, class Formula>
void combine(const Value* a, const Value* b, Value* out, std::int64_t count, Formula formula) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) out[i] = formula(a[i], b[i]);
}

template <class Value>
void apply(const Epilogue& epilogue, const Value* results, const Value* others, Value* out, std::int64_t count) {
  epilogue.with_formula<Value>([=](auto formula) HWY_ATTR { combine(results, others, out, count, formula); });
}

template <class Value>
void finish_in(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
               std::int64_t total) {
  const Epilogue& epilogue = stencil.epilogue;
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    Value room[2][stretch];
    const std::byte* samples = results + first * size_of(stencil.result);
    if constexpr (std::is_floating_point_v<Value>) {
      if (!epilogue && stencil.dst.type == type_of<Value> && stencil.result != type_of<Value>) {
        widened(stencil.result, samples, reinterpret_cast<Value*>(out) + first, count);
        continue;
      }
    }
    const Value* values = widened(stencil.result, samples, room[0], count);
    if (epilogue) {
      const Type other = epilogue.other.type;
      apply(epilogue, values,
            epilogue.reads_other() ? widened(other, others + first * size_of(other), room[1], count) : values, room[0],
            count);
      values = room[0];
    }
    dispatch(stencil.dst.type,
             [&]<class T>() HWY_ATTR { narrow(values, reinterpret_cast<T*>(out) + first, count, stencil.rounding); });
  }
}

/// A difference of samples of one type, in that type.
template <class T>
void subtract(const Epilogue& epilogue, const T* results, const T* others, T* out, std::int64_t count) {
  if constexpr (sizeof(T) <= 2 || FloatSample<T>) {
    apply(epilogue, results, others, out, count);
  } else {
    if (epilogue.kind == Epilogue::Kind::subtracted_from) std::swap(results, others);
    combine(results, others, out, count, [](T a, T b) { return branchless::difference(a, b); });
  }
}

void extend(Type from, const std::byte* in, Type to, std::byte* out, std::int64_t count) {
  dispatch_among<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t>(with_bool_as_u8(from), [=]<class T>() HWY_ATTR {
    dispatch_size(to, [=]<class Word>() HWY_ATTR {
      if constexpr (sizeof(Word) > sizeof(T))
        widen(reinterpret_cast<const T*>(in), reinterpret_cast<std::make_signed_t<Word>*>(out), count);
    });
  });
}

void finish_row(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
                std::int64_t count) {
  if (!stencil.epilogue && widens(stencil.result, stencil.dst.type))
    return extend(stencil.result, results, stencil.dst.type, out, count);
  if (stencil.stores_a_like_difference()) {
    // A float has more than twice the digits of a short one, so rounding their difference twice does no harm.
    if (is_short_float(stencil.result)) return finish_in<float>(stencil, results, others, out, count);
    return dispatch(stencil.result, [&]<class Sample>() HWY_ATTR {
      using T = decltype(value_of(Sample{}));
      subtract(stencil.epilogue, reinterpret_cast<const T*>(results), reinterpret_cast<const T*>(others),
               reinterpret_cast<T*>(out), count);
    });
  }
  if (!stencil.epilogue && stencil.dst.type == Type::f64)
    return finish_in<double>(stencil, results, others, out, count);
  // An i32 that a float would round saturates a short integer anyway.
  const bool shortens = stencil.result == Type::i32 && size_of(stencil.dst.type) <= 2 && !is_float(stencil.dst.type);
  if (!stencil.epilogue && (stencil.dst.type == Type::f32 || shortens))
    return finish_in<float>(stencil, results, others, out, count);
  switch (precision_for(stencil.result, stencil.epilogue, stencil.dst.type)) {
    case Precision::f32: return finish_in<float>(stencil, results, others, out, count);
    case Precision::f64: return finish_in<double>(stencil, results, others, out, count);
    case Precision::i128: return finish_in<Int128>(stencil, results, others, out, count);
  }
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis::detail::cpu {

HWY_EXPORT(finish_row);

void finish_row(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
                std::int64_t count) {
  const std::int64_t done = scale_leading(stencil, results, out, count);
  results += done * size_of(stencil.result);
  out += done * size_of(stencil.dst.type);
  HWY_DYNAMIC_DISPATCH(finish_row)(stencil, results, others, out, count - done);
}

void convert_row(Type from, const void* in, Type to, void* out, std::int64_t count, Rounding rounding) {
  finish_row({.dst = {.type = to}, .rounding = rounding, .result = from}, static_cast<const std::byte*>(in), nullptr,
             static_cast<std::byte*>(out), count);
}

}  // namespace tamis::detail::cpu
#endif
