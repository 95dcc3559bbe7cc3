// Minima and maxima of whole words of samples, for slide.cuh and the run method.
#pragma once

#include "cuda/slide.cuh"
#include "filters/morphology/morphology.hpp"

namespace tamis::detail::gpu {

/// There is no instruction for four bytes, but one for two 16-bit lanes orders them by their high bytes. So a word
/// serves its odd bytes as it is, and its even bytes once shifted.
template <class T, bool Maximum>
struct Extrema {
  using In = T;
  using Lane = std::conditional_t<sizeof(T) == 1, std::uint16_t, T>;
  static constexpr int out_bytes = sizeof(T);
  static constexpr int registers = sizeof(T) == 1 ? 2 : 1;
  struct Value {
    std::uint32_t part[registers];
  };

  Store mode = Store::extremum;
  Source other = {};

  static Extrema for_result(Store mode, ConstView other) {
    return {mode, mode == Store::extremum ? Source{} : Source(other)};
  }

  static __device__ Value unpack(std::uint32_t word) {
    if constexpr (sizeof(T) == 1)
      return {{word * 256, word}};
    else
      return {{word}};
  }

  static __device__ std::uint32_t pack(Value value) {
    if constexpr (sizeof(T) == 1)
      return __byte_perm(value.part[0], value.part[1], 0x7351);
    else
      return value.part[0];
  }

  template <class... Values>
  static __device__ Value fold(const Values&... values) {
    Value result;
#pragma unroll
    for (int i = 0; i < registers; ++i) result.part[i] = lane_extremum<Lane, Maximum>(values.part[i]...);
    return result;
  }

  __device__ void store(const Value (&values)[slide_outputs], std::byte* row, int pitch, int column, int twist) const {
    constexpr int lanes = 4 / sizeof(T);
    std::uint32_t words[lanes][slide_outputs / lanes];
#pragma unroll
    for (int w = 0; w < slide_outputs / lanes; ++w) {
      const Value* next = values + w * lanes;
      if constexpr (lanes == 1) {
        words[0][w] = next[0].part[0];
      } else {
#pragma unroll
        for (int r = 0; r < registers; ++r) {
          std::uint32_t first = next[0].part[r];
          std::uint32_t second = next[1].part[r];
          if constexpr (lanes == 4) {
            first = __byte_perm(first, second, 0x7351);
            second = __byte_perm(next[2].part[r], next[3].part[r], 0x7351);
          }
          words[r][w] = __byte_perm(first, second, twist == 0 ? 0x5410 : 0x7632);
          words[r + registers][w] = __byte_perm(first, second, twist == 0 ? 0x7632 : 0x5410);
        }
      }
    }
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane)
      store_words<slide_outputs / lanes>(row + (lane ^ twist * lanes / 2) * pitch + column * sizeof(T), words[lane]);
  }

  /// Subtracts the output tile and the other image's, if the job asks for that.
  __device__ void finish(const Tile& tile, const Tiling& tiling) const {
    if (mode == Store::extremum) return;
    const Patch patch = tile.outputs();
    const Planes others{tiling.spare, tiling.out.pitch, tiling.out.stride};
    __syncthreads();
    load_patch<sizeof(T)>(other, patch, others);
    __syncthreads();
    for_each_task(ceil_div(patch.columns * out_bytes, 16), patch.rows, [&](int vector, int y) {
      const int offset = y * others.pitch + 16 * vector;
      const bool reversed = mode == Store::other_minus_extremum;
      std::uint32_t from[4];
      std::uint32_t less[4];
      load_words<4>(from, my_plane(reversed ? others : tiling.out) + offset);
      load_words<4>(less, my_plane(reversed ? tiling.out : others) + offset);
#pragma unroll
      for (int i = 0; i < 4; ++i) from[i] = subtract(from[i], less[i]);
      store_words<4>(my_plane(tiling.out) + offset, from);
    });
  }

 private:
  static __device__ std::uint32_t subtract(std::uint32_t a, std::uint32_t b) {
    if constexpr (sizeof(T) == 1)
      return __vsubus4(a, b);
    else if constexpr (sizeof(T) == 2)
      return std::is_signed_v<T> ? __vsubss2(a, b) : __vsubus2(a, b);
    else
      return __float_as_uint(__uint_as_float(a) - __uint_as_float(b));
  }
};

}  // namespace tamis::detail::gpu
