// Weighted sums down a `VectorStrip`. In floats, the bits of an integer sample may be taken for a float as they are:
// see `product_as_whole`.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda/vector_strip.cuh"

namespace tamis::detail::gpu {

template <class Shape>
class SeparableSums {
 public:
  static constexpr int side = Shape::side;

  /// Takes in a row, and gives the sums of the windows that end with it. `line[i]` is the bits of its cell `i`.
  template <class Line>
  __device__ void add(const Line& line, const float* along_x, const float* along_y, float (&sums)[Shape::columns]) {
#pragma unroll
    for (int x = 0; x < Shape::columns; ++x) {
      float row = 0;
#pragma unroll
      for (int i = 0; i < side; ++i) row = fmaf(along_x[i], __uint_as_float(line[x + i * Shape::tap_stride]), row);
#pragma unroll
      for (int j = side - 1; j >= 0; --j)
        (j == side - 1 ? sums : begun_[j])[x] = fmaf(along_y[j], row, j == 0 ? 0 : begun_[j - 1][x]);
    }
  }

 private:
  float begun_[side - 1][Shape::columns] = {};  ///< The sums of a window's rows up to each.
};

/// The sums of a full kernel. A word holds a column's last samples, and one instruction weighs `Rows` of them. For as
/// many as the word holds, the weights must fit signed bytes; for two bytes, 16 bits.
template <class Shape, class Sum, int Rows>
class FullSums {
 public:
  /// `cells` are the weights, column by column.
  explicit __device__ FullSums(const Sum* cells) {
#pragma unroll
    for (int cell = 0; cell < side * side; ++cell) {
      const int j = cell % side;
      Sum& weights = weights_[j / Rows][cell / side];
      if constexpr (Rows == 1)
        weights = cells[cell];
      else
        weights |= (cells[cell] & ((1 << weight_bits) - 1)) << weight_bits * (Rows - 1 - (last_of_group(j) - j));
    }
  }

  /// As that of `SeparableSums`.
  template <class Line>
  __device__ void add(const Line& line, Sum (&sums)[Shape::columns]) {
#pragma unroll
    for (int x = 0; x < Shape::columns + 2 * Shape::halo; ++x) {
      const int place = Shape::Line::place(x);
      if constexpr (Rows == 1)
        columns_[x] = line[x];
      else
        columns_[x] = __byte_perm(columns_[x], line.bits[place / lanes],
                                  lanes == 4 ? 0x4321 + 0x1000 * (place % 4) : 0x5432 + 0x2200 * (place % 2));
    }
#pragma unroll
    for (int j = side - 1; j >= last_of_group(0); --j) {
      Sum* into = j == side - 1 ? sums : begun_[j];
#pragma unroll
      for (int x = 0; x < Shape::columns; ++x) into[x] = j == last_of_group(0) ? 0 : begun_[j - 1][x];
#pragma unroll
      for (int i = 0; i < side && j == last_of_group(j); ++i) {
#pragma unroll
        for (int x = 0; x < Shape::columns; ++x)
          into[x] = weighed(columns_[x + i * Shape::tap_stride], weights_[j / Rows][i], into[x]);
      }
    }
  }

 private:
  static constexpr int side = Shape::side;
  static constexpr int lanes = samples_per_word<typename Shape::Sample>;
  static constexpr int weight_bits = Rows == lanes ? 8 : 16;

  static constexpr int last_of_group(int j) { return std::min((j / Rows + 1) * Rows, int{side}) - 1; }

  static __device__ Sum weighed(std::uint32_t samples, Sum weights, Sum sum) {
    if constexpr (Rows == 4)
      asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(weights));
    else if constexpr (Rows == 2 && lanes == 4)
      asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(samples));
    else if constexpr (Rows == 2)
      asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(weights));
    else
      sum += weights * bits_as<Sum>(samples);
    return sum;
  }

  Sum weights_[ceil_div(side, Rows)][side] = {};
  std::uint32_t columns_[Shape::columns + 2 * Shape::halo] = {};
  Sum begun_[side - 1][Shape::columns] = {};  ///< The sums of a window's rows up to each.
};

/// `strip.walk(step)` for a blur, which can take the keys of bytes that `are_signed`. Only a 3x3 has the instructions
/// to spare for that.
template <class Shape, class Step>
__device__ void walk_keys(const Shape& strip, bool are_signed, Step step) {
  const std::uint32_t flips = sizeof(typename Shape::Sample) == 1 && Shape::side == 3 && are_signed ? 0x8080'8080 : 0;
  strip.walk([&](typename Shape::Line line, std::uint32_t* results) {
    for (std::uint32_t& word : line.bits) word ^= flips;
    step(line, results);
#pragma unroll
    for (int w = 0; w < Shape::words; ++w) results[w] ^= flips;
  });
}

/// Multiplies the sums by `factor`, and makes samples of them.
template <class T, int Count>
__device__ void pack_products(const float (&sums)[Count], float factor, Rounding rounding, std::uint32_t* words) {
  if constexpr (std::is_same_v<T, float>) {
#pragma unroll
    for (int i = 0; i < Count; ++i) words[i] = __float_as_uint(sums[i] * factor);
  } else if constexpr (FloatSample<T>) {
#pragma unroll
    for (int i = 0; i < Count; i += 2) {
      const float2 both{sums[i] * factor, sums[i + 1] * factor};
      words[i / 2] = std::is_same_v<T, Half> ? bits_as<std::uint32_t, __half2_raw>(__float22half2_rn(both))
                                             : bits_as<std::uint32_t, __nv_bfloat162_raw>(__float22bfloat162_rn(both));
    }
  } else {
    int wholes[Count];
    products_as_wholes(sums, factor, rounding, wholes);
    pack_words<T, Count>(wholes, words);
  }
}

}  // namespace tamis::detail::gpu
