// What the methods that select among unsigned keys share: the rounds that make a result of them.
#pragma once

#include "core/rounding.hpp"
#include "cuda/key_code.cuh"
#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

template <class Word>
__device__ __noinline__ Word mean_of_samples(Type type, Word a, Word b, Rounding rounding) {
  return dispatch(type, [&]<class T>() -> Word {
    if constexpr (sizeof(T) == sizeof(Word)) return bits_as<Word>(mean_of(bits_as<T>(a), bits_as<T>(b), rounding));
    return 0;
  });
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
