// What the methods that select among unsigned keys share: the keys, and the rounds that make a result of them.
#pragma once

#include "core/rounding.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

/// Between samples of a run-time type and keys in which every NaN is 0.
template <int Bytes>
struct KeyCode {
  using Word = Unsigned<Bytes>;
  static constexpr Word top = top_bit<Word>;
  static constexpr Word infinity = Bytes == 4 ? 0x7f80'0000 : Bytes == 2 ? 0x7c00 : 0;
  Type type;

  [[nodiscard]] __device__ bool is_identity() const { return type == Type::u8 || type == Type::u16; }
  [[nodiscard]] __device__ bool is_for_floats() const { return Bytes > 1 && is_float(type); }
  [[nodiscard]] __device__ Word key(Word sample) const {
    if (!is_for_floats()) return sample ^ (is_identity() ? 0 : top);
    return (sample & ~top) > infinity ? 0 : sample & top ? ~sample : sample | top;
  }
  [[nodiscard]] __device__ Word sample(Word key) const {
    return is_for_floats() && !(key & top) ? ~key : key ^ (is_identity() ? 0 : top);
  }
};

inline __device__ __noinline__ std::uint32_t mean_of_samples(Type type, std::uint32_t a, std::uint32_t b,
                                                             Rounding rounding) {
  alignas(8) std::byte slots[2][8];
  memcpy(slots[0], &a, 4);
  memcpy(slots[1], &b, 4);
  store_number(type, slots[0], (load_number(type, slots[0]) + load_number(type, slots[1])) / 2, rounding);
  memcpy(&a, slots[0], 4);
  return a;
}

/// Calls `select(rank, found)` for each rank that the result needs; that calls `found(output, key)` for each output,
/// always from the same thread. NaNs sort first, so if the tile has any, a window's least key tells whether it does.
template <int Bytes, class Select>
__device__ void select_in_rounds(KeyCode<Bytes> code, Ranks ranks, bool has_nan, Rounding rounding, Select select) {
  using Word = Unsigned<Bytes>;
  enum Round { low, high, least };
#pragma unroll 1
  for (int round = low; round <= least; ++round) {
    if ((round == high && ranks.high == ranks.low) || (round == least && !has_nan)) continue;
    select(round == low    ? ranks.low
           : round == high ? ranks.high
                           : 0,
           [&](Word& output, Word key) {
             Word sample = code.sample(key);
             if (round == high && sample != output) sample = mean_of_samples(code.type, output, sample, rounding);
             if (round != least || key == 0) output = sample;
           });
  }
}

}  // namespace tamis::detail::gpu
