// What the networks run on: a tile of words. A word is one float, or two 16-bit lanes that hold the same place in the
// tile's upper and lower halves, so that a window is the same words for both. u8, u16 and i16 share one kernel.
#pragma once

#include "cuda/tile.cuh"
#include "ops/rank/op.hpp"

#define TAMIS_NETWORK_FUNCTION __device__ __forceinline__

namespace tamis::detail::gpu {

#include "median_networks.inc"

/// `Lane` is `float` or `std::uint16_t`.
template <class Lane>
struct WordOps {
  static constexpr int lanes = 4 / sizeof(Lane);
  Type type;
  Rounding rounding;

  template <class... Words>
  static __device__ std::uint32_t min(Words... words) {
    return lane_extremum<Lane, false>(words...);
  }
  template <class... Words>
  static __device__ std::uint32_t max(Words... words) {
    return lane_extremum<Lane, true>(words...);
  }

  /// Makes i16 lanes order as unsigned ones, and back.
  [[nodiscard]] __device__ std::uint32_t bias() const { return type == Type::i16 ? 0x8000'8000 : 0; }

  [[nodiscard]] __device__ std::uint32_t mean(std::uint32_t a, std::uint32_t b) const {
    if constexpr (lanes == 1) {
      return __float_as_uint(static_cast<float>((double{__uint_as_float(a)} + __uint_as_float(b)) / 2));
    } else {
      const std::uint32_t floor = (a & b) + ((a ^ b) >> 1 & 0x7fff'7fff);
      const std::uint32_t round_up = rounding == Rounding::nearest_even ? floor : (~floor & bias()) >> 15;
      return floor + ((a ^ b) & round_up & 0x0001'0001);
    }
  }

  /// The outputs in each half of a tile.
  static __device__ int rows_of(const Tiling& tiling) { return tiling.height / lanes; }

  /// Loads the tile, and calls `put(group, row, words)` for each four neighbouring words of it.
  template <class Put>
  __device__ void load(const Tile& tile, const Tiling& tiling, Put put) const {
    if constexpr (lanes == 1)
      tile.load<4>();
    else if (type == Type::u8)
      tile.load<1>();
    else
      tile.load<2>();
    const int rows = ::min(tile.height(), rows_of(tiling)) + tiling.window_height - 1;
    const int half = rows_of(tiling) * tiling.in.pitch;
    for_each_task(ceil_div(tile.inputs().columns, 4), rows, [&](int group, int row) {
      const std::byte* upper = my_plane(tiling.in) + row * tiling.in.pitch;
      std::uint32_t words[4];
      if constexpr (lanes == 1) {
        load_words<4>(words, upper + 16 * group);
      } else if (std::uint32_t both[4]; type == Type::u8) {
        load_words<1>(both, upper + 4 * group);
        load_words<1>(both + 1, upper + half + 4 * group);
        both[2] = __byte_perm(both[0], both[1], 0x5410);
        both[3] = __byte_perm(both[0], both[1], 0x7632);
#pragma unroll
        for (int i = 0; i < 4; ++i) words[i] = __byte_perm(both[2 + i / 2], 0, i % 2 == 0 ? 0x4240 : 0x4341);
      } else {
        load_words<2>(both, upper + 8 * group);
        load_words<2>(both + 2, upper + half + 8 * group);
#pragma unroll
        for (int i = 0; i < 4; ++i)
          words[i] = __byte_perm(both[i / 2], both[2 + i / 2], i % 2 == 0 ? 0x5410 : 0x7632) ^ bias();
      }
      put(group, row, words);
    });
    __syncthreads();
  }

  /// Writes the results for four neighbouring words to the output tile.
  __device__ void store(const Tiling& tiling, int group, int row, const std::uint32_t* words) const {
    std::byte* upper = my_plane(tiling.out) + row * tiling.out.pitch;
    std::byte* lower = upper + rows_of(tiling) * tiling.out.pitch;
    if constexpr (lanes == 1) {
      store_words<4>(upper + 16 * group, words);
    } else if (type == Type::u8) {
      const std::uint32_t left = words[0] + 256 * words[1];
      const std::uint32_t right = words[2] + 256 * words[3];
      reinterpret_cast<std::uint32_t*>(upper)[group] = __byte_perm(left, right, 0x5410);
      reinterpret_cast<std::uint32_t*>(lower)[group] = __byte_perm(left, right, 0x7632);
    } else {
      const auto pair = [&](int first, int selector) {
        return __byte_perm(words[first], words[first + 1], selector) ^ bias();
      };
      reinterpret_cast<uint2*>(upper)[group] = {pair(0, 0x5410), pair(2, 0x5410)};
      reinterpret_cast<uint2*>(lower)[group] = {pair(0, 0x7632), pair(2, 0x7632)};
    }
  }
};

/// Lays out the input tile, which the output tile replaces, and the words, of which it returns the planes.
inline Planes take_words(Tiling& tiling, int words_per_row) {
  const int lanes = tiling.sample_bytes == 4 ? 1 : 2;
  tiling.in = tiling.take((tiling.width + tiling.window_width + 2) * tiling.sample_bytes,
                          tiling.height + tiling.window_height - 1);
  tiling.out = tiling.take_out(tiling.in.offset);
  const Planes words = tiling.take(4 * words_per_row, tiling.height / lanes + tiling.window_height - 1);
  tiling.spare_at(words.offset);
  return words;
}

}  // namespace tamis::detail::gpu
