// A few rows of neighbouring samples, of a type that is only known at run time, to and from a thread's registers.
//
// The type is tested once for the whole block. Bits move by the sample's size, and are converted by its type, so a new
// type adds only its conversion. Four neighbours move as one vector wherever they are adjacent and aligned.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "core/rounding.hpp"

namespace tamis::detail::gpu {

/// `Columns` is 1 or 4. Values are in reading order.
template <int Rows, int Columns>
struct SampleBlock {
  static constexpr int count = Rows * Columns;

  Type type;
  std::byte* first;
  std::ptrdiff_t row_step;  ///< In bytes, as the next is.
  std::ptrdiff_t column_step;
  int rows = Rows;  ///< Registers beyond these many rows and columns are neither loaded nor stored.
  int columns = Columns;

  /// `Value` must hold the samples: a float those that `fits_f32`, an int those of 8 and 16 bits, and an `Int128`
  /// integers. A block that is known to be `Whole` is all there, adjacent and aligned.
  template <bool Whole = false, class Value>
  __device__ void load(Value (&values)[count]) const {
    const auto convert = [&]<class T>(const auto& bits) {
#pragma unroll
      for (int i = 0; i < count; ++i) values[i] = value_from<Value, T>(bits[i]);
    };
    if (const int size = bytes_of(type); size <= 2 || std::is_same_v<Value, int>) {
      std::uint32_t bits[count];
      size == 1 ? load_bits<1, Whole>(bits) : load_bits<2, Whole>(bits);
      if constexpr (std::is_floating_point_v<Value>) {
        if (type == Type::f16) return convert.template operator()<__half>(bits);
        if (type == Type::bf16) return convert.template operator()<__nv_bfloat16>(bits);
      }
      if (type == Type::i8 || type == Type::i16) {
        const std::uint32_t sign = size == 1 ? 0x80 : 0x8000;
#pragma unroll
        for (std::uint32_t& word : bits) word = (word ^ sign) - sign;
      }
      convert.template operator()<std::int32_t>(bits);
    } else if (size == 4 || std::is_same_v<Value, float>) {
      std::uint32_t bits[count];
      load_bits<4, Whole>(bits);
      if (std::is_same_v<Value, float> || (std::is_same_v<Value, double> && type == Type::f32))
        convert.template operator()<float>(bits);
      else if (type == Type::u32)
        convert.template operator()<std::uint32_t>(bits);
      else
        convert.template operator()<std::int32_t>(bits);
    } else {
      std::uint64_t bits[count];
      load_bits<8, Whole>(bits);
      if (std::is_same_v<Value, double> && type == Type::f64)
        convert.template operator()<double>(bits);
      else if (type == Type::u64)
        convert.template operator()<std::uint64_t>(bits);
      else
        convert.template operator()<std::int64_t>(bits);
    }
  }

  /// Rounds and saturates, as `to_sample` and `whole_to_sample` do.
  template <class Value>
  __device__ void store(const Value (&values)[count], Rounding rounding) const {
    const auto convert = [&]<class T>(auto& bits, Rounding how) {
#pragma unroll
      for (int i = 0; i < count; ++i) bits[i] = bits_as<Key<T>>(sample_from<T>(values[i], how));
    };
    const int size = bytes_of(type);
    if (size == 8) {
      std::uint64_t bits[count];
      if (type == Type::f64)
        convert.template operator()<double>(bits, rounding);
      else if (type == Type::u64)
        convert.template operator()<std::uint64_t>(bits, rounding);
      else
        convert.template operator()<std::int64_t>(bits, rounding);
      return store_bits<8>(bits);
    }
    std::uint32_t bits[count];
    if (type == Type::f32) {
      convert.template operator()<float>(bits, rounding);
    } else if (type == Type::f16) {
      convert.template operator()<__half>(bits, rounding);
    } else if (type == Type::bf16) {
      convert.template operator()<__nv_bfloat16>(bits, rounding);
    } else if (type == Type::u32) {
      convert.template operator()<std::uint32_t>(bits, rounding);
    } else {
      if (rounding == Rounding::nearest_even)
        convert.template operator()<std::int32_t>(bits, Rounding::nearest_even);
      else
        convert.template operator()<std::int32_t>(bits, Rounding::toward_zero);
      if (size < 4) {
        const int low = type == Type::i8 ? INT8_MIN : type == Type::i16 ? INT16_MIN : 0;
        const int high = type == Type::boolean ? 1 : low + (1 << 8 * size) - 1;
#pragma unroll
        for (std::uint32_t& word : bits) word = min(max(static_cast<int>(word), low), high);
      }
    }
    size == 1 ? store_bits<1>(bits) : size == 2 ? store_bits<2>(bits) : store_bits<4>(bits);
  }

  /// Each sample of `Bytes` bytes goes to the low end of its `Word`.
  template <int Bytes, bool Whole = false, class Word>
  __device__ void load_bits(Word (&bits)[count]) const {
    if (Whole || is_in_vectors<Bytes>()) {
#pragma unroll
      for (int j = 0; j < Rows; ++j) {
        Vector<Bytes> vector{};
        if (j < rows) vector = *reinterpret_cast<const Vector<Bytes>*>(first + j * row_step);
#pragma unroll
        for (int i = 0; i < Columns; ++i) bits[j * Columns + i] = vector.sample(i);
      }
    } else {
      for_each_sample<Bytes>([&](int i, bool exists, const auto* sample) { bits[i] = exists ? *sample : 0; });
    }
  }

  template <int Bytes, class Word>
  __device__ void store_bits(const Word (&bits)[count]) const {
    if (is_in_vectors<Bytes>()) {
#pragma unroll
      for (int j = 0; j < Rows; ++j) {
        if (j < rows) *reinterpret_cast<Vector<Bytes>*>(first + j * row_step) = Vector<Bytes>::of(bits + j * Columns);
      }
    } else {
      for_each_sample<Bytes>([&](int i, bool exists, auto* sample) {
        if (exists) *sample = bits[i];
      });
    }
  }

 private:
  template <int Bytes>
  static constexpr int vector_alignment = Bytes * Columns < 16 ? Bytes * Columns : 16;

  /// One row of the block.
  template <int Bytes>
  struct alignas(vector_alignment<Bytes>) Vector {
    static constexpr int per_word = Columns == 1 || Bytes >= 4 ? 1 : 4 / Bytes;
    Unsigned<Bytes * per_word> words[Columns / per_word];

    [[nodiscard]] __device__ auto sample(int i) const {
      return static_cast<Unsigned<Bytes>>(words[i / per_word] >> 8 * Bytes * (i % per_word));
    }

    template <class Word>
    static __device__ Vector of(const Word* bits) {
      Vector vector;
#pragma unroll
      for (int w = 0; w < Columns / per_word; ++w, bits += per_word) {
        if constexpr (per_word == 4)
          vector.words[w] =
              __byte_perm(__byte_perm(bits[0], bits[1], 0x40), __byte_perm(bits[2], bits[3], 0x40), 0x5410);
        else if constexpr (per_word == 2)
          vector.words[w] = __byte_perm(bits[0], bits[1], 0x5410);
        else
          vector.words[w] = bits[0];
      }
      return vector;
    }
  };

  template <int Bytes>
  [[nodiscard]] __device__ bool is_in_vectors() const {
    const auto places = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(first) | row_step);
    return Columns == 1 || (columns == Columns && column_step == Bytes && places % vector_alignment<Bytes> == 0);
  }

  template <int Bytes, class Visit>
  __device__ void for_each_sample(Visit visit) const {
    std::byte* row = first;
#pragma unroll
    for (int j = 0; j < Rows; ++j, row += row_step) {
      std::byte* sample = row;
#pragma unroll
      for (int i = 0; i < Columns; ++i, sample += column_step)
        visit(j * Columns + i, j < rows && i < columns, reinterpret_cast<Unsigned<Bytes>*>(sample));
    }
  }

  template <class Value, class T, class Word>
  static __device__ Value value_from(Word word) {
    const auto sample = bits_as<T>(static_cast<Key<T>>(word));
    if constexpr (std::is_class_v<T>)
      return static_cast<Value>(static_cast<float>(sample));
    else
      return static_cast<Value>(sample);
  }

  /// The hardware's conversions saturate, but only that from a float to an int turns NaN into 0.
  template <class T, class Value>
  static __device__ T sample_from(Value value, Rounding rounding) {
    const bool nearest = rounding == Rounding::nearest_even;
    if constexpr (std::is_same_v<Value, Int128> && std::is_same_v<T, __half>)
      return static_cast<T>(static_cast<float>(value));
    else if constexpr (std::is_same_v<Value, Int128> && std::is_same_v<T, __nv_bfloat16>)
      return bits_as<T>(to_bfloat(value));
    else if constexpr (std::is_same_v<Value, Int128>)
      return whole_to_sample<T>(value);
    else if constexpr (!std::is_integral_v<T>)
      return static_cast<T>(value);
    else if constexpr (std::is_same_v<T, std::uint64_t>)
      return is_nan(value) ? 0 : __double2ull_rz(nearest ? rint(value) : value);
    else if constexpr (std::is_same_v<T, std::uint32_t>)
      return is_nan(value) ? 0 : __double2uint_rz(nearest ? rint(value) : value);
    else if constexpr (sizeof(T) == 8)
      return is_nan(value) ? 0 : nearest ? __double2ll_rn(value) : __double2ll_rz(value);
    else if constexpr (sizeof(Value) == 8)
      return is_nan(value) ? 0 : nearest ? __double2int_rn(value) : __double2int_rz(value);
    else
      return nearest ? __float2int_rn(value) : __float2int_rz(value);
  }
};

}  // namespace tamis::detail::gpu
