// These are plain loops, which the compiler vectorises for each of Highway's targets.
#include "cpu/epilogue.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/epilogue.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// Samples go through the stack this many at a time, which stay in the first-level cache.
constexpr std::int64_t stretch = 512;

/// `count` samples as `Value`s: where they are, if that is their type, and else in `room`.
template <class Value>
const Value* widened(Type type, const std::byte* samples, Value* room, std::int64_t count) {
  return dispatch(type, [&]<class T>() HWY_ATTR -> const Value* {
    const auto* in = reinterpret_cast<const T*>(samples);
    if constexpr (std::is_same_v<T, Value>) {
      return in;
    } else {
      for (std::int64_t i = 0; i < count; ++i) room[i] = static_cast<Value>(value_of(in[i]));
      return room;
    }
  });
}

template <class T, class Value>
void narrow(const Value* values, T* out, std::int64_t count, Rounding rounding) {
  if constexpr (std::is_same_v<Value, Int128>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = whole_to_sample<T>(values[i]);
  } else if constexpr (std::is_floating_point_v<T>) {
    for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(values[i]);
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) < sizeof(Value)) {
    const auto in_range = [values](std::int64_t i) HWY_ATTR {
      constexpr auto low = static_cast<Value>(std::numeric_limits<T>::min());
      constexpr auto high = static_cast<Value>(std::numeric_limits<T>::max());
      const Value number = is_nan(values[i]) ? 0 : values[i];
      const Value raised = number < low ? low : number;
      return raised > high ? high : raised;
    };
    if (rounding == Rounding::toward_zero) {
      for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(in_range(i));
    } else {
      for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(std::nearbyint(in_range(i)));
    }
  } else {
    for (std::int64_t i = 0; i < count; ++i) out[i] = to_sample<T>(values[i], rounding);
  }
}

template <class Value>
void apply(const Epilogue& epilogue, const Value* results, const Value* others, Value* out, std::int64_t count) {
  epilogue.with_formula<Value>([=](auto formula) HWY_ATTR {
#pragma GCC ivdep
    for (std::int64_t i = 0; i < count; ++i) out[i] = formula(results[i], others[i]);
  });
}

template <class Value>
void finish_in(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
               std::int64_t total) {
  const Epilogue& epilogue = stencil.epilogue;
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    Value room[2][stretch];
    const Value* values = widened(stencil.result, results + first * size_of(stencil.result), room[0], count);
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

void finish_row(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
                std::int64_t count) {
  if (stencil.stores_a_like_difference() && is_tuned(stencil.result)) {
    return dispatch_tuned(stencil.result, [&]<class T>() HWY_ATTR {
      apply(stencil.epilogue, reinterpret_cast<const T*>(results), reinterpret_cast<const T*>(others),
            reinterpret_cast<T*>(out), count);
    });
  }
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
  HWY_DYNAMIC_DISPATCH(finish_row)(stencil, results, others, out, count);
}

void convert_row(Type from, const void* in, Type to, void* out, std::int64_t count, Rounding rounding) {
  finish_row({.dst = {.type = to}, .rounding = rounding, .result = from}, static_cast<const std::byte*>(in), nullptr,
             static_cast<std::byte*>(out), count);
}

}  // namespace tamis::detail::cpu
#endif
