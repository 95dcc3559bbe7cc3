// Sliced numbers: one word for each binary digit, so that an instruction works on 32 numbers.
#pragma once

#include <bit>
#include <cstdint>

#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

/// Adds 2^`Level` words from `next()` into `digits` below `Level`, and returns the carry out of those.
template <int Level, class Next>
__device__ std::uint32_t add_words(std::uint32_t* digits, Next& next) {
  if constexpr (Level == 0) {
    return next();
  } else {
    const std::uint32_t a = add_words<Level - 1>(digits, next);
    const std::uint32_t b = add_words<Level - 1>(digits, next);
    const std::uint32_t carry = (a & b) | (digits[Level - 1] & (a | b));
    digits[Level - 1] ^= a ^ b;
    return carry;
  }
}

/// Adds `carry` to digit `First`, and returns the carry out of the last.
template <int First, int Count>
__device__ std::uint32_t add_carry(std::uint32_t (&digits)[Count], std::uint32_t carry) {
#pragma unroll
  for (int d = First; d < Count; ++d) {
    digits[d] ^= carry;
    carry &= ~digits[d];
  }
  return carry;
}

/// Adds the number whose `Digits` digits are `digit_of(0)` and on, and returns the carry out of the last.
template <int Digits, int Count, class DigitOf>
__device__ std::uint32_t add_sliced(std::uint32_t (&digits)[Count], DigitOf digit_of) {
  std::uint32_t carry = 0;
#pragma unroll
  for (int d = 0; d < Digits; ++d) {
    const std::uint32_t a = digits[d];
    const std::uint32_t b = digit_of(d);
    digits[d] = a ^ b ^ carry;
    carry = (a & b) | (carry & (a | b));
  }
  return add_carry<Digits>(digits, carry);
}

/// Between 32 numbers of `Bits` bits, number i in lane i / `Bits` of word i % `Bits`, and their digits. Its own
/// inverse.
template <int Bits>
__device__ void slice(std::uint32_t (&words)[Bits]) {
#pragma unroll
  for (int distance = Bits / 2; distance > 0; distance /= 2) {
    const std::uint32_t low_bits = ~0U / ((1U << distance) + 1);
#pragma unroll
    for (int i = 0; i < Bits; ++i) {
      if (i & distance) continue;
      const std::uint32_t a = words[i];
      const std::uint32_t b = words[i + distance];
      words[i] = (a & low_bits) | (b << distance & ~low_bits);
      words[i + distance] = (a >> distance & low_bits) | (b & ~low_bits);
    }
  }
}

/// The complements of 32 outputs' ranks. If they differ, `rank_of(i)` gives those that are `wanted`.
template <int Count, class RankOf>
__device__ void slice_complements(std::uint32_t (&digits)[Count], const TileRanks& ranks, std::uint32_t wanted,
                                  RankOf rank_of) {
#pragma unroll
  for (int d = 0; d < Count; ++d) digits[d] = ranks.counts == nullptr && (ranks.rank >> d & 1) ? 0 : ~0U;
  if (ranks.counts == nullptr) return;
  constexpr int bits = std::bit_ceil(unsigned{Count});
  std::uint32_t words[bits] = {};
#pragma unroll
  for (int i = 0; i < 32; ++i) words[i % bits] += (wanted >> i & 1 ? rank_of(i) : 0U) << i / bits * bits;
  slice(words);
#pragma unroll
  for (int d = 0; d < Count; ++d) digits[d] = ~words[d];
}

}  // namespace tamis::detail::gpu
