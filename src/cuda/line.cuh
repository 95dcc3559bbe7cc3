// A few evenly spaced samples of a type that is only known at run time, to and from registers.
//
// The type is tested once for all of them. A warp's lines should lie side by side, so that its accesses coalesce.
#pragma once

#include <cuda_fp16.h>

#include "core/rounding.hpp"

namespace tamis::detail::gpu {

struct Line {
  Type type;
  std::byte* first;
  std::ptrdiff_t step;  ///< In bytes.
  int count;            ///< Registers beyond this many are neither loaded nor stored.

  /// `Value` must hold the samples: a float those that `fits_f32`, and an `Int128` integers.
  template <class Value, int Count>
  __device__ void load(Value (&values)[Count]) const {
    if (type == Type::u8) return load_as<std::uint8_t>(values);
    if (type == Type::u16) return load_as<std::uint16_t>(values);
    if (type == Type::i16) return load_as<std::int16_t>(values);
    if (type == Type::i8) return load_as<std::int8_t>(values);
    if constexpr (!std::is_same_v<Value, float>) {
      if (type == Type::i32) return load_as<std::int32_t>(values);
      if (type == Type::i64) return load_as<std::int64_t>(values);
    }
    if constexpr (std::is_same_v<Value, double>) {
      if (type == Type::f64) return load_as<double>(values);
    }
    if constexpr (std::is_floating_point_v<Value>) type == Type::f32 ? load_as<float>(values) : load_as<__half>(values);
  }

  /// Rounds and saturates floats or doubles, as `to_sample` does.
  template <class Value, int Count>
  __device__ void store(const Value (&values)[Count], Rounding rounding) const {
    if (type == Type::f32) return store_each([&](int i) { return static_cast<float>(values[i]); }, values);
    if (type == Type::f16) return store_each([&](int i) { return static_cast<__half>(values[i]); }, values);
    if (type == Type::f64) return store_each([&](int i) { return static_cast<double>(values[i]); }, values);
    if (type == Type::i64) {
      return store_each([&](int i) { return whole<std::int64_t>(values[i], rounding); }, values);
    }
    int integers[Count];
    if (rounding == Rounding::nearest_even) {
#pragma unroll
      for (int i = 0; i < Count; ++i) integers[i] = whole<int>(values[i], Rounding::nearest_even);
    } else {
#pragma unroll
      for (int i = 0; i < Count; ++i) integers[i] = whole<int>(values[i], Rounding::toward_zero);
    }
    if (type == Type::i32) return store_each([&](int i) { return integers[i]; }, values);
    const int low = type == Type::i8 ? INT8_MIN : type == Type::i16 ? INT16_MIN : 0;
    if (size_of(type) == 1)
      store_each([&](int i) { return static_cast<std::uint8_t>(min(max(integers[i], low), low + 0xff)); }, values);
    else
      store_each([&](int i) { return static_cast<std::uint16_t>(min(max(integers[i], low), low + 0xffff)); }, values);
  }

  template <int Count>
  __device__ void store(const Int128 (&values)[Count], Rounding rounding) const {
    if (type == Type::i64) return store_each([&](int i) { return whole_to_sample<std::int64_t>(values[i]); }, values);
    if (type == Type::f32) return store_each([&](int i) { return whole_to_sample<float>(values[i]); }, values);
    double numbers[Count];  // Any other type saturates long before a double rounds.
#pragma unroll
    for (int i = 0; i < Count; ++i) numbers[i] = static_cast<double>(values[i]);
    store(numbers, rounding);
  }

  template <class T>
  [[nodiscard]] __device__ T& at(int i) const {
    return *reinterpret_cast<T*>(first + i * step);
  }

 private:
  template <class T, class Value, int Count>
  __device__ void load_as(Value (&values)[Count]) const {
    T samples[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) samples[i] = i < count ? at<T>(i) : T{};
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if constexpr (std::is_same_v<T, __half>) {
        values[i] = __half2float(samples[i]);
      } else if constexpr (sizeof(T) <= 2) {
        int wide = samples[i];
        asm("" : "+r"(wide));  // Hides its width: converting a whole int is the fast instruction.
        values[i] = static_cast<Value>(wide);
      } else {
        values[i] = static_cast<Value>(samples[i]);
      }
    }
  }

  template <class Sample, class Value, int Count>
  __device__ void store_each(Sample sample, const Value (& /*values*/)[Count]) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (i < count) at<decltype(sample(0))>(i) = sample(i);
    }
  }

  /// The hardware's conversions saturate, but only that from a float to an int turns NaN into 0.
  template <class Int, class Value>
  static __device__ Int whole(Value value, Rounding rounding) {
    const bool nearest = rounding == Rounding::nearest_even;
    if constexpr (sizeof(Int) == 8)
      return is_nan(value) ? 0 : nearest ? __double2ll_rn(value) : __double2ll_rz(value);
    else if constexpr (sizeof(Value) == 8)
      return is_nan(value) ? 0 : nearest ? __double2int_rn(value) : __double2int_rz(value);
    else
      return nearest ? __float2int_rn(value) : __float2int_rz(value);
  }
};

}  // namespace tamis::detail::gpu
