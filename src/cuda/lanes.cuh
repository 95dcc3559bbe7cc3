// Samples packed in 32-bit words, and words in 16-byte vectors.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/sample.hpp"

namespace tamis::detail::gpu {

inline constexpr unsigned whole_warp = 0xffff'ffff;

/// What kernels move samples of type `T` in: 32 bits' worth, or one that is larger.
template <class T>
using WordOf = Unsigned<sizeof(T) == 8 ? 8 : 4>;
template <class T>
inline constexpr int samples_per_word = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

/// `Count` words from memory aligned to their size, or to 16 bytes, in as few accesses as can be.
template <int Count>
__device__ void load_words(std::uint32_t* words, const void* from) {
  if constexpr (Count % 4 == 0) {
#pragma unroll
    for (int i = 0; i < Count; i += 4) {
      const uint4 vector = static_cast<const uint4*>(from)[i / 4];
      words[i] = vector.x, words[i + 1] = vector.y, words[i + 2] = vector.z, words[i + 3] = vector.w;
    }
  } else if constexpr (Count == 2) {
    const uint2 vector = *static_cast<const uint2*>(from);
    words[0] = vector.x, words[1] = vector.y;
  } else {
    static_assert(Count == 1);
    words[0] = *static_cast<const std::uint32_t*>(from);
  }
}

template <int Count>
__device__ void store_words(void* to, const std::uint32_t* words) {
  if constexpr (Count % 4 == 0) {
#pragma unroll
    for (int i = 0; i < Count; i += 4)
      static_cast<uint4*>(to)[i / 4] = {words[i], words[i + 1], words[i + 2], words[i + 3]};
  } else if constexpr (Count == 2) {
    *static_cast<uint2*>(to) = {words[0], words[1]};
  } else {
    static_assert(Count == 1);
    *static_cast<std::uint32_t*>(to) = words[0];
  }
}

/// The same for an even number of double words.
template <int Count>
__device__ void load_words(std::uint64_t* words, const void* from) {
#pragma unroll
  for (int i = 0; i < Count; i += 2) {
    const ulonglong2 vector = static_cast<const ulonglong2*>(from)[i / 2];
    words[i] = vector.x, words[i + 1] = vector.y;
  }
}

template <int Count>
__device__ void store_words(void* to, const std::uint64_t* words) {
#pragma unroll
  for (int i = 0; i < Count; i += 2) static_cast<ulonglong2*>(to)[i / 2] = {words[i], words[i + 1]};
}

/// Drops the first `bytes`, 0 to 15, of `Count` + 4 words; the first `Count` are then valid.
template <int Count>
__device__ void drop_bytes(std::uint32_t (&words)[Count + 4], unsigned bytes) {
#pragma unroll
  for (int i = 0; i < Count + 2; ++i) words[i] = bytes & 8 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < Count + 1; ++i) words[i] = bytes & 4 ? words[i + 1] : words[i];
#pragma unroll
  for (int i = 0; i < Count; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
}

/// The word whose sample `i` is sample `index(i)` of `words`. All indices must fold to constants.
template <int Bytes, class Index>
__device__ std::uint32_t gather_word(const std::uint32_t* words, Index index) {
  const auto pair = [&](int i, int j) {
    const int a = index(i) * Bytes;
    const int b = index(j) * Bytes;
    const int selector = Bytes == 1 ? a % 4 + 0x10 * (4 + b % 4) : 0x5410 + 0x11 * (a % 4) + 0x1100 * (b % 4);
    return __byte_perm(words[a / 4], words[b / 4], selector);
  };
  if constexpr (Bytes == 4)
    return words[index(0)];
  else if constexpr (Bytes == 2)
    return pair(0, 1);
  else
    return __byte_perm(pair(0, 1), pair(2, 3), 0x5410);
}

/// Word `w` of the row whose sample `i` is sample `index(i)` of `words`.
template <int Bytes, class Index>
__device__ std::uint32_t rearranged_word(const std::uint32_t* words, int w, Index index) {
  if constexpr (Bytes == 8)
    return words[2 * index(w / 2) + w % 2];
  else
    return gather_word<Bytes>(words, [&](int i) { return index(w * 4 / Bytes + i); });
}

/// The words that hold four samples.
template <class T>
inline constexpr int words_of_four = 4 / samples_per_word<T>;

/// Sample `index` of `words`, as an int, a float or a double.
template <class Value, class T>
__device__ Value sample_at(const WordOf<T>* words, int index) {
  const int byte = index * static_cast<int>(sizeof(T));
  const WordOf<T> word = words[byte / static_cast<int>(sizeof(WordOf<T>))];
  if constexpr (std::is_floating_point_v<T>) {
    return bits_as<T>(word);
  } else if constexpr (std::is_same_v<Value, float>) {
    // Under the exponent of 2^23 an integer is its own mantissa; a conversion instruction is four times slower.
    const int selector = sizeof(T) == 1 ? 0x7440 + byte % 4 : 0x7410 + 0x11 * (byte % 4);
    const std::uint32_t biased = std::is_signed_v<T> ? word ^ 0x8000'8000 : word;
    return __uint_as_float(__byte_perm(biased, 0x4b00'0000, selector)) -
           (0x1p23F + (std::is_signed_v<T> ? 0x1p15F : 0));
  } else {
    return static_cast<Value>(static_cast<T>(word >> 8 * (byte % 4)));
  }
}

/// A sample that is alone in a register, as an int or a float.
template <class Value, class T>
__device__ Value converted(T sample) {
  if constexpr (std::is_same_v<Value, float> && !std::is_same_v<T, float>) {
    int whole = sample;
    asm("" : "+r"(whole));  // Hides its width: converting a whole int is the fast instruction.
    return static_cast<float>(whole);
  } else {
    return sample;
  }
}

/// The lesser or greater in each lane of two words of `T`s. For floats, NaN wins and -0 is below +0.
template <class T, bool Maximum>
__device__ WordOf<T> lane_extremum(WordOf<T> a, WordOf<T> b) {
  if constexpr (std::is_same_v<T, WordOf<T>>) {
    return Maximum ? max(a, b) : min(a, b);
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return Maximum ? __vmaxu2(a, b) : __vminu2(a, b);
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    return Maximum ? __vmaxs2(a, b) : __vmins2(a, b);
  } else {
    static_assert(std::is_same_v<T, float>);
    const float x = __uint_as_float(a);
    const float y = __uint_as_float(b);
    float result = 0;
#if __CUDA_ARCH__ >= 800
    if constexpr (Maximum)
      asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
    else
      asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
#else
    result = isnan(x) || isnan(y) ? x + y : Maximum ? fmaxf(x, y) : fminf(x, y);
#endif
    return __float_as_uint(result);
  }
}

/// Of three words: one instruction for integer lanes of 16 or 32 bits on sm_90.
template <class T, bool Maximum>
__device__ WordOf<T> lane_extremum(WordOf<T> a, WordOf<T> b, WordOf<T> c) {
  if constexpr (std::is_same_v<T, std::uint32_t>)
    return Maximum ? __vimax3_u32(a, b, c) : __vimin3_u32(a, b, c);
  else if constexpr (std::is_same_v<T, std::uint16_t>)
    return Maximum ? __vimax3_u16x2(a, b, c) : __vimin3_u16x2(a, b, c);
  else if constexpr (std::is_same_v<T, std::int16_t>)
    return Maximum ? __vimax3_s16x2(a, b, c) : __vimin3_s16x2(a, b, c);
  else
    return lane_extremum<T, Maximum>(lane_extremum<T, Maximum>(a, b), c);
}

/// The lesser or greater of two or three ints or floats, as above.
template <bool Maximum, class Value, class... Others>
__device__ Value value_extremum(Value a, Others... others) {
  if constexpr (std::is_same_v<Value, float>)
    return __uint_as_float(lane_extremum<float, Maximum>(__float_as_uint(a), __float_as_uint(others)...));
  else if constexpr (sizeof...(Others) == 1)
    return Maximum ? max(a, others...) : min(a, others...);
  else
    return Maximum ? __vimax3_s32(a, others...) : __vimin3_s32(a, others...);
}

}  // namespace tamis::detail::gpu
