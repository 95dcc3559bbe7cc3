// What the methods that select among unsigned keys share: the rounds that make a result of them.
#pragma once

#include "core/rounding.hpp"
#include "cuda/key_code.cuh"
#include "cuda/tile.cuh"
#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

template <class Word>
__device__ __noinline__ Word mean_of_samples(Type type, Word a, Word b, Rounding rounding) {
  return dispatch(type, [&]<class T>() -> Word {
    if constexpr (sizeof(T) == sizeof(Word)) return bits_as<Word>(mean_of(bits_as<T>(a), bits_as<T>(b), rounding));
    return 0;
  });
}

/// The place in dst of the first output in this thread's plane.
inline __device__ Place corner_of(const Tile& tile) {
  const Patch outputs = tile.outputs();
  return {outputs.x, outputs.y, outputs.item, outputs.channel + static_cast<int>(threadIdx.y)};
}

/// Calls `select(tile_ranks, found)` for each rank that the result needs; that calls `found(output, key)` for each
/// output, always from the same thread. NaNs sort first, so if the tile has any, a window's least key tells whether it
/// does.
template <int Bytes, class Select>
__device__ void select_in_rounds(KeyCode<Bytes> code, const Ranking& job, int cells, const Tile& tile, bool has_nan,
                                 Select select) {
  using Word = Unsigned<Bytes>;
  const Ranks ranks = job.ranks(cells);
  enum Round { low, high, least };
#pragma unroll 1
  for (int round = low; round <= least; ++round) {
    if ((round == high && ranks.high == ranks.low) || (round == least && !has_nan)) continue;
    select(round == least ? TileRanks{0}
                          : TileRanks::of(round == low ? ranks.low : ranks.high, job.counts, corner_of(tile)),
           [&](Word& output, Word key) {
             Word sample = code.sample(key);
             if (round == high && sample != output)
               sample = mean_of_samples(code.type, output, sample, job.stencil.rounding);
             if (round != least || key == 0) output = sample;
           });
  }
}

}  // namespace tamis::detail::gpu
