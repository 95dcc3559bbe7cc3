// Minima and maxima of whole words of samples, for slide.cuh and the methods for flat masks.
#pragma once

#include "cuda/slide.cuh"
#include "ops/extrema/cuda/methods.hpp"

namespace tamis::detail::gpu {

/// There is no instruction for four bytes, but one for two 16-bit lanes orders them by their high bytes. So a word
/// serves its odd bytes as it is, and its even bytes once shifted.
template <class T, bool Maximum>
struct Extrema {
  using In = T;
  using Out = T;
  using Word = WordOf<T>;
  using Lane = std::conditional_t<sizeof(T) == 1, std::uint16_t, T>;
  static constexpr int registers = sizeof(T) == 1 ? 2 : 1;
  struct Value {
    Word part[registers];
  };

  static __device__ Value unpack(Word word) {
    if constexpr (sizeof(T) == 1)
      return {{word * 256, word}};
    else
      return {{word}};
  }

  static __device__ Word pack(Value value) {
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
    constexpr int lanes = samples_per_word<T>;
    Word words[lanes][slide_outputs / lanes];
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
};

/// The job's identity, in every lane of a word.
inline std::uint64_t identity_word(const Extremum& job) {
  if (job.missing) return job.maximum ? 0 : UINT64_MAX;
  return dispatch(job.stencil.src.type, [&]<class T>() -> std::uint64_t {
    const T sample = to_sample<T>(job.identity());
    const std::uint64_t ones = UINT64_MAX / std::numeric_limits<Key<T>>::max();
    return ones * (holds_keys(lanes_for(job).in) ? to_key(sample) : bits_as<Key<T>>(sample));
  });
}

/// Calls `use(word_at)`. Given an aligned address, that reads the word of `Lane`s which begins `byte` % 4 further on.
template <class Lane, class Use>
__device__ void with_words_from(int byte, Use use) {
  const auto word = [](const std::byte* at) { return *reinterpret_cast<const WordOf<Lane>*>(at); };
  if (samples_per_word<Lane> == 1 || byte % 4 == 0)
    use(word);
  else
    use([&](const std::byte* at) { return __funnelshift_r(word(at), word(at + 4), 8 * byte); });
}

}  // namespace tamis::detail::gpu
