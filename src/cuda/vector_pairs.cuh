// The keys of a `VectorStrip` of 8 or 16 bits, as pairs of 16-bit lanes for minima and maxima. A byte is the high half
// of its lane, whose low half only breaks ties.
#pragma once

#include "cuda/vector_strip.cuh"

namespace tamis::detail::gpu {

/// What makes keys of the integers in a word, and integers of their keys.
inline std::uint32_t key_flips(Type type) {
  return type == Type::i8 ? 0x8080'8080 : type == Type::i16 ? 0x8000'8000 : 0;
}

template <class Shape>
struct KeyPairs {
  static constexpr int bytes = sizeof(typename Shape::Sample);
  static constexpr int count = Shape::columns / 2;

  /// Column `i` of the windows of two outputs.
  static __device__ std::uint32_t at(const typename Shape::Line& line, int pair, int i) {
    const int first = bytes == 1 ? pair / 2 * 4 + pair % 2 - 1 : 4 * pair;
    return line.word_at(first + (i - Shape::side / 2) * Shape::tap_stride * bytes);
  }

  static __device__ std::uint32_t word(const std::uint32_t (&pairs)[count], int w) {
    if constexpr (bytes == 1) return __byte_perm(pairs[2 * w], pairs[2 * w + 1], 0x7351);
    return pairs[w];
  }
};

}  // namespace tamis::detail::gpu
