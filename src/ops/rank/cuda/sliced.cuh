// Sliced numbers: one word for each binary digit, so that an instruction works on 32 numbers.
#pragma once

#include <cstdint>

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

}  // namespace tamis::detail::gpu
