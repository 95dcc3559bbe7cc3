// Separable sums in floats, down a `VectorStrip`. The bits of an integer sample are taken for a float as they are: see
// `product_as_whole`.
#pragma once

#include "cuda/vector_strip.cuh"

namespace tamis::detail::gpu {

template <class Shape>
class SeparableSums {
 public:
  static constexpr int side = Shape::side;

  /// Takes in a row, and gives the sums of the windows that end with it.
  __device__ void add(const typename Shape::Line& line, const float* along_x, const float* along_y,
                      float (&sums)[Shape::columns]) {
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

/// Multiplies the sums by `factor`, and makes samples of them.
template <class T, int Count>
__device__ void pack_products(const float (&sums)[Count], float factor, Rounding rounding, std::uint32_t* words) {
  if constexpr (std::is_same_v<T, float>) {
#pragma unroll
    for (int i = 0; i < Count; ++i) words[i] = __float_as_uint(sums[i] * factor);
  } else {
    int wholes[Count];
    products_as_wholes(sums, factor, rounding, wholes);
    pack_words<T, Count>(wholes, words);
  }
}

}  // namespace tamis::detail::gpu
