// From a thread's sums to samples in the output tile: divide, round, saturate and pack.
//
// The result's type and the rounding are run-time values. They are tested once for all of a thread's sums, which costs
// less than a kernel for each would in build time and size.
#pragma once

#include "cuda/divider.hpp"
#include "cuda/lanes.cuh"

namespace tamis::detail::gpu {

/// Two ints saturated to `T` and packed; for bytes, under the low half of `above`.
template <class T>
__device__ std::uint32_t pack_saturated(int low, int high, std::uint32_t above = 0) {
  std::uint32_t word = 0;
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(high), "r"(low), "r"(above));
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    asm("cvt.pack.sat.u16.s32 %0, %1, %2;" : "=r"(word) : "r"(high), "r"(low));
  } else {
    asm("cvt.pack.sat.s16.s32 %0, %1, %2;" : "=r"(word) : "r"(high), "r"(low));
  }
  return word;
}

template <class T>
__device__ T saturated(int value) {
  return static_cast<T>(pack_saturated<T>(value, 0));
}

/// Below 2^24, the bits of a whole number are those of a float that is so many times the least one. This multiplies
/// with a result of that kind, so one quick instruction scales, rounds and converts. What is negative or NaN becomes 0,
/// and what is too large stays so.
template <Rounding How>
__device__ int product_as_whole(float value, float factor) {
  float product = 0;
  if constexpr (How == Rounding::nearest_even)
    asm("mul.rn.sat.f32 %0, %1, %2;" : "=f"(product) : "f"(value), "f"(factor));
  else
    asm("mul.rz.sat.f32 %0, %1, %2;" : "=f"(product) : "f"(value), "f"(factor));
  return __float_as_int(product);
}

/// For floats, or for ints that it takes as such floats.
template <class Value, int Count>
__device__ void products_as_wholes(const Value (&values)[Count], float factor, Rounding rounding,
                                   int (&wholes)[Count]) {
  if (rounding == Rounding::nearest_even) {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      wholes[i] = product_as_whole<Rounding::nearest_even>(bits_as<float>(values[i]), factor);
  } else {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      wholes[i] = product_as_whole<Rounding::toward_zero>(bits_as<float>(values[i]), factor);
  }
}

/// Saturates `Count` ints to `T`s, and packs them.
template <class T, int Count>
__device__ void pack_words(const int* values, std::uint32_t* words) {
#pragma unroll
  for (int w = 0; w < Count / samples_per_word<T>; ++w, values += samples_per_word<T>) {
    if constexpr (sizeof(T) == 2)
      words[w] = pack_saturated<T>(values[0], values[1]);
    else
      words[w] = pack_saturated<T>(values[0], values[1], pack_saturated<T>(values[2], values[3]));
  }
}

/// Where a thread's results go: runs of `Run` neighbours, run `i` at `column(i)` of the aligned row `row(i)`.
template <int Run, class Row, class Column>
struct Runs {
  static constexpr int length = Run;
  Row row;
  Column column;

  template <class T>
  [[nodiscard]] __device__ T* at(int run) const {
    return reinterpret_cast<T*>(row(run)) + column(run);
  }
};

template <int Run, class Row, class Column>
__device__ Runs<Run, Row, Column> runs_at(Row row, Column column) {
  return {row, column};
}

/// One run.
template <int Run>
__device__ auto run_at(std::byte* row, int column) {
  return runs_at<Run>([=](int) { return row; }, [=](int) { return column; });
}

/// For results that fill a word each.
template <class Value, int Count, class Where>
__device__ void store_unpacked(const Value (&values)[Count], const Where& where) {
#pragma unroll
  for (int run = 0; run < Count / Where::length; ++run) {
    WordOf<Value> words[Where::length];
#pragma unroll
    for (int i = 0; i < Where::length; ++i) words[i] = bits_as<WordOf<Value>>(values[run * Where::length + i]);
    store_words<Where::length>(where.template at<Value>(run), words);
  }
}

/// For `wide_lanes`. It only divides: the tile's store rounds.
class WideQuantiser {
 public:
  explicit WideQuantiser(double divisor) : divisor_(divisor), reciprocal_(1 / divisor) {}

  template <int Count>
  __device__ void divide(double (&sums)[Count]) const {
    if (divisor_ == 1) return;
#pragma unroll
    for (double& sum : sums) {
      const double quotient = rounded_quotient(sum, divisor_, reciprocal_);
      sum = is_nan(quotient) ? sum * reciprocal_ : quotient;
    }
  }

  template <int Count, class Where>
  __device__ void store(double (&sums)[Count], const Where& where) const {
    divide(sums);
    store_unpacked(sums, where);
  }

 private:
  double divisor_;
  double reciprocal_;
};

struct Quantiser {
  Type type;  ///< u8, u16, i16, i32 or f32.
  Rounding rounding;
  Divider divider;  ///< For integer sums.

  template <int Count, class Where>
  __device__ void store(int (&sums)[Count], const Where& where) const {
    if (type == Type::f32) {
      float values[Count];
      if (divider.divisor == 1) {
#pragma unroll
        for (int i = 0; i < Count; ++i) values[i] = static_cast<float>(sums[i]);
      } else {
#pragma unroll
        for (int i = 0; i < Count; ++i) values[i] = static_cast<float>(divider.quotient(sums[i]));
      }
      return store_unpacked(values, where);
    }
    if (divider.divisor != 1) {
      if (const float reciprocal = float_reciprocal(); reciprocal != 0)
        products_as_wholes(sums, reciprocal, rounding, sums);
      else
        is_signed() ? divide<true>(sums) : divide<false>(sums);
    }
    store_integers(sums, where);
  }

  template <int Count, class Where>
  __device__ void store(const float (&sums)[Count], const Where& where) const {
    if (type == Type::f32) return store_unpacked(sums, where);
    int values[Count];
    if (!is_signed()) {
      products_as_wholes(sums, 0x1p-149F, rounding, values);
    } else if (rounding == Rounding::nearest_even) {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] = __float2int_rn(sums[i]);
    } else {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] = __float2int_rz(sums[i]);
    }
    store_integers(values, where);
  }

  /// For integer sums that outgrow an int.
  template <int Count, class Where>
  __device__ void store(const double (&sums)[Count], const Where& where) const {
    float floats[Count];
    int integers[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const double result = divider.quotient(sums[i]);
      floats[i] = static_cast<float>(result);
      integers[i] = rounding == Rounding::nearest_even ? __double2int_rn(result) : __double2int_rz(result);
    }
    type == Type::f32 ? store_unpacked(floats, where) : store_integers(integers, where);
  }

  /// For `products_as_wholes`, if that moves no quotient which fits the type across a half, nor off a tie. Else 0.
  [[nodiscard]] __device__ float float_reciprocal() const {
    const std::uint32_t by = divider.divisor;
    const bool will_do =
        !is_signed() && by <= (type == Type::u8 ? 1U << 13 : 1U << 5) && (!divider.ties || (by & (by - 1)) == 0);
    return will_do ? __double2float_ru(divider.reciprocal) : 0;
  }

  /// By more than 1. Unless `Signed`, a negative sum gives 0, as saturation would.
  template <bool Signed, int Count>
  __device__ void divide(int (&sums)[Count]) const {
    const auto each = [&](auto ties) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const std::uint32_t biased = Signed ? abs(sums[i]) + divider.bias : max(sums[i] + divider.bias, 0);
        std::uint32_t result = __umulhi(biased, divider.magic) >> divider.shift;
        if (ties() && result * divider.divisor == biased) result &= ~1U;
        sums[i] = static_cast<int>(Signed && sums[i] < 0 ? -result : result);
      }
    };
    divider.ties ? each(std::true_type{}) : each(std::false_type{});
  }

 private:
  [[nodiscard]] __device__ bool is_signed() const { return type == Type::i16 || type == Type::i32; }

  template <int Count, class Where>
  __device__ void store_integers(const int (&values)[Count], const Where& where) const {
    if (type == Type::u8)
      store_as<std::uint8_t>(values, where);
    else if (type == Type::u16)
      store_as<std::uint16_t>(values, where);
    else if (type == Type::i16)
      store_as<std::int16_t>(values, where);
    else
      store_unpacked(values, where);
  }

  template <class T, int Count, class Where>
  __device__ void store_as(const int (&values)[Count], const Where& where) const {
    constexpr int lanes = 4 / sizeof(T);
#pragma unroll
    for (int run = 0; run < Count / Where::length; ++run) {
      const int* next = values + run * Where::length;
      if constexpr (Where::length == 1) {
        *where.template at<T>(run) = saturated<T>(next[0]);
      } else if constexpr (Where::length < lanes) {
        *reinterpret_cast<std::uint16_t*>(where.template at<T>(run)) = pack_saturated<T>(next[0], next[1]);
      } else {
        std::uint32_t words[Where::length / lanes];
        pack_words<T, Where::length>(next, words);
        store_words<Where::length / lanes>(where.template at<T>(run), words);
      }
    }
  }
};

}  // namespace tamis::detail::gpu
