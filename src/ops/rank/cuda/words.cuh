// What the networks run on: a tile of words. A word is one float or key, or two 16-bit lanes that hold the same place
// in the tile's upper and lower halves, so that a window is the same words for both. Integers of 8 and 16 bits share
// those.
#pragma once

#include "cuda/tile.cuh"
#include "ops/rank/op.hpp"

#define TAMIS_NETWORK_FUNCTION __device__ __forceinline__

namespace tamis::detail::gpu {

#include "median_networks.inc"

inline Lanes lanes_for_networks(Type type) {
  const Type lane = is_float(type) && fits_f32(type) ? Type::f32 : order_lane(type);
  return {lane, lane};
}

/// Calls `function.operator()<Lane>()` for the `WordOps` that take such lanes.
template <class Function>
auto dispatch_words(Lanes lanes, Function function) {
  return dispatch_among<float, std::uint32_t, std::uint64_t, std::uint16_t>(lanes.in, function);
}

template <class Lane>
struct WordOps {
  using Word = WordOf<Lane>;
  using Out = std::conditional_t<sizeof(Lane) == 2, AnyNarrowLane, Lane>;
  static constexpr Finish pace = FloatSample<Lane> ? Finish::four : Finish::one;  ///< Floats may become shorter ones.
  static constexpr int lanes = samples_per_word<Lane>;
  Type type;  ///< The samples'.
  Rounding rounding;
  /// The compiler does not know these, so it adds by multiply-adds, which have a pipe of their own.
  std::uint32_t one = 1;
  std::uint32_t minus_one = ~0U;

  template <class... Words>
  static __device__ Word min(Words... words) {
    return lane_extremum<Lane, false>(words...);
  }
  template <class... Words>
  static __device__ Word max(Words... words) {
    // A network mostly wants a pair's minimum too, and a comparison of double words takes two instructions.
    if constexpr (sizeof(Word) == 8 && sizeof...(Words) == 2) return (min(words...) ^ ... ^ words);
    return lane_extremum<Lane, true>(words...);
  }
  /// The greater of two whose lesser is known is the rest of their sum, which spares the one pipe that all minima and
  /// maxima share.
  [[nodiscard]] __device__ Word max_beside(Word a, Word b, Word least) const {
    return FloatSample<Lane> || sizeof(Word) == 8 ? max(a, b) : least * minus_one + (a * one + b);
  }

  /// Makes i16 lanes order as unsigned ones, and back.
  [[nodiscard]] __device__ std::uint32_t bias() const { return type == Type::i16 ? 0x8000'8000 : 0; }

  /// The word whose lanes stand for the sample 0.
  [[nodiscard]] __device__ Word zero() const {
    if constexpr (lanes == 2) return type == Type::i8 ? 0x0080'0080 : bias();
    return FloatSample<Lane> || holds_keys(type) ? 0 : top_bit<Word>;
  }

  [[nodiscard]] __device__ bool has_float_keys() const {
    return std::is_same_v<Lane, Word> && type == (sizeof(Lane) == 8 ? Type::f64 : Type::f32);
  }

  /// A NaN wins a float's minimum and maximum, but as a key it only sorts first.
  [[nodiscard]] __device__ bool is_nan_key(Word word) const { return has_float_keys() && word == 0; }

  [[nodiscard]] __device__ Word mean(Word a, Word b) const {
    if constexpr (FloatSample<Lane>) {
      return __float_as_uint(static_cast<float>((double{__uint_as_float(a)} + __uint_as_float(b)) / 2));
    } else {
      if constexpr (lanes == 1) {
        using Float = std::conditional_t<sizeof(Lane) == 8, double, float>;
        const KeyCode<sizeof(Lane)> code{type_of<Float>};
        const auto value = [&](Word key) { return bits_as<Float>(code.sample(key)); };
        if (has_float_keys()) return code.key(bits_as<Word>(mean_of(value(a), value(b), rounding)));
      }
      constexpr Word ones = lanes == 2 ? 0x0001'0001 : 1;
      const Word floor = (a & b) + (((a ^ b) & ~ones) >> 1);
      const Word negative = (~floor & zero()) >> (type == Type::i8 ? 7 : 8 * sizeof(Lane) - 1);
      return floor + ((a ^ b) & (rounding == Rounding::nearest_even ? floor : negative) & ones);
    }
  }

  /// The outputs in each half of a tile.
  static __device__ int rows_of(const Tiling& tiling) { return tiling.height / lanes; }

  /// Loads the tile, and calls `put(group, row, words)` for each four neighbouring words of it.
  template <class Put>
  __device__ void load(const Tile& tile, const Tiling& tiling, Put put) const {
    if constexpr (lanes == 1)
      tile.load_lanes<Lane>();
    else if (tiling.sample_bytes == 1)
      tile.load_lanes<std::uint8_t>();
    else
      tile.load<2>();
    const int rows = ::min(tile.height(), rows_of(tiling)) + tiling.window_height - 1;
    const int half = rows_of(tiling) * tiling.in.pitch;
    for_each_task(ceil_div(tile.inputs().columns, 4), rows, [&](int group, int row) {
      const std::byte* upper = my_plane(tiling.in) + row * tiling.in.pitch;
      Word words[4];
      if constexpr (lanes == 1) {
        load_words<4>(words, upper + 4 * sizeof(Word) * group);
      } else if (std::uint32_t both[4]; tiling.sample_bytes == 1) {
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
  __device__ void store(const Tiling& tiling, int group, int row, const Word* words) const {
    std::byte* upper = my_plane(tiling.out) + row * tiling.out.pitch;
    std::byte* lower = upper + rows_of(tiling) * tiling.out.pitch;
    if constexpr (lanes == 1) {
      store_words<4>(upper + 4 * sizeof(Word) * group, words);
    } else if (tiling.sample_bytes == 1) {
      // A result beyond the tile's edge may have any bits, so these cannot be sums.
      const std::uint32_t left = __byte_perm(words[0], words[1], 0x6240);
      const std::uint32_t right = __byte_perm(words[2], words[3], 0x6240);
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
  const int lanes = tiling.sample_bytes >= 4 ? 1 : 2;
  tiling.in = tiling.take((tiling.width + tiling.window_width + 2) * tiling.sample_bytes,
                          tiling.height + tiling.window_height - 1);
  tiling.out = tiling.take_out(tiling.in.offset);
  const Planes words =
      tiling.take(std::max(tiling.sample_bytes, 4) * words_per_row, tiling.height / lanes + tiling.window_height - 1);
  tiling.spare_at(words.offset);
  return words;
}

}  // namespace tamis::detail::gpu
