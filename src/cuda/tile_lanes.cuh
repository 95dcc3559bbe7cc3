// How a tile turns samples into lanes and back, where they are not the same bits. See lane_types.hpp.
#pragma once

#include <functional>

#include "cuda/key_code.cuh"
#include "cuda/sample_block.cuh"
#include "cuda/tile_load.cuh"

namespace tamis::detail::gpu {

/// The values of samples of any type, one by one. A thread takes a stretch of one column, all of whose loads are in
/// flight at once.
template <class Lane>
__device__ void load_any_values(const TileSource& src, const Patch& patch, const Planes& to) {
  constexpr int depth = 12;
  const int size = bytes_of(src.type);
  const int across = patch.columns * patch.planes;
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
#pragma unroll 1
  for (int task = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); task < across * ceil_div(patch.rows, depth);
       task += threads) {
    const int stretch = small_quotient(task, across);
    const int column = small_quotient(task - stretch * across, patch.planes);
    const int plane = task - stretch * across - column * patch.planes;
    const std::int64_t x = border_index(patch.x + column, src.width, src.border);
    const std::byte* top = src.data + patch.item * src.batch_stride + (x * src.channels + patch.channel + plane) * size;
    std::byte* lanes = shared_memory() + to.offset + plane * to.stride + column * sizeof(Lane);
    const int end = min(depth * (stretch + 1), patch.rows);
    // This goes round again only for rows beyond the image, which go one at a time.
#pragma unroll 1
    for (int row = depth * stretch, rows = 0; row < end; row += rows) {
      const std::int64_t y = border_index(patch.y + row, src.height, src.border_y);
      rows = y >= 0 && y == patch.y + row ? min(end - row, src.height - static_cast<int>(y)) : 1;
      std::conditional_t<std::is_integral_v<Lane>, int, Lane> values[depth];
      if (x >= 0 && y >= 0) {
        SampleBlock<depth, 1>{src.type, const_cast<std::byte*>(top) + y * src.row_stride, src.row_stride, 0, rows}.load(
            values);
      } else {
        for (auto& value : values) value = static_cast<Lane>(src.fill_value);
      }
#pragma unroll
      for (int i = 0; i < depth; ++i) {
        if (i < rows) *reinterpret_cast<Lane*>(lanes + (row + i) * to.pitch) = static_cast<Lane>(values[i]);
      }
    }
  }
}

/// `load_patch` for samples whose values go into other lanes. The usual ones move as vectors.
template <class Lane, bool FromIntegers>
__device__ void load_values(const TileSource& src, const Patch& patch, const Planes& to, const Walk& whole) {
  if constexpr (std::is_same_v<Lane, float> && !FromIntegers) {
    load_patch<2, float>(src, patch, to, shared_memory(), whole);
  } else {
    if constexpr (std::is_same_v<Lane, double>) {
      const int size = patch.planes == src.channels ? bytes_of(src.type) : 0;
      if (size == 4) return load_patch<4, double>(src, patch, to, shared_memory(), whole);
      if (size == 2) return load_patch<2, double>(src, patch, to, shared_memory(), whole);
    }
    load_any_values<Lane>(src, patch, to);
  }
}

/// Turns whole planes in shared memory into keys, or back. The block is synchronised before, and afterwards by this.
/// In line, it would slow the kernels of samples that skip it.
template <bool ToKeys, int Bytes>
__device__ __noinline__ void recode_planes(KeyCode<Bytes> code, Hole hole, Planes planes) {
  using Word = WordOf<Unsigned<Bytes>>;
  const HoleCode<Bytes> holes(hole, code.nan_last);
  std::byte* plane = my_plane(planes);
  const auto each_word = [&](auto recode, auto move) {
#pragma unroll 2
    for (int at = 16 * static_cast<int>(threadIdx.x); at < planes.stride; at += 16 * static_cast<int>(blockDim.x)) {
      Word words[16 / sizeof(Word)];
      load_words<16 / sizeof(Word)>(words, plane + at);
#pragma unroll
      for (Word& word : words) word = ToKeys ? move(recode(word)) : recode(move(word));
      store_words<16 / sizeof(Word)>(plane + at, words);
    }
  };
  const auto with_recode = [&](auto recode) {
    if (!(ToKeys ? hole.moves_in : hole.moves_out)) return each_word(recode, std::identity{});
    if (holes.only_turns()) return each_word(recode, [&](Word word) { return holes.template turned<ToKeys>(word); });
    each_word(recode, [&](Word word) { return ToKeys ? holes.moved(word) : holes.restored(word); });
  };
  if (code.is_for_floats())
    with_recode([&](Word word) { return code.template of_floats<ToKeys>(word); });
  else
    with_recode([&](Word word) { return code.of_integers(word); });
  __syncthreads();
}

}  // namespace tamis::detail::gpu
