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

/// Loads the values of samples into lanes that hold values. `converts` unless they are such lanes already. The usual
/// ones move as vectors.
template <class Lane, bool FromIntegers>
__device__ void load_values(const TileSource& src, const Patch& patch, const Planes& to, const Walk& whole,
                            bool converts) {
  if constexpr (std::is_same_v<Lane, float> && !FromIntegers) {
    load_patch<float, 2>(src, patch, to, whole);
  } else if constexpr (std::is_same_v<Lane, double>) {
    const int size = patch.planes == src.channels ? bytes_of(src.type) : 0;
    if (converts && size != 4 && size != 2) return load_any_values<double>(src, patch, to);
    load_patch<double, 4, 2>(src, patch, to, whole);
  } else {
    converts ? load_any_values<Lane>(src, patch, to) : load_patch<Lane>(src, patch, to, whole);
  }
}

/// A thread's share of some vectors in shared memory, and where they go once they are recoded.
struct VectorShare {
  int from;
  int step;
  std::byte* to;
  std::ptrdiff_t to_step;
  int count;

  /// Of whole planes, which stay where they are.
  static __device__ VectorShare in_place(const Planes& planes) {
    const int thread = static_cast<int>(threadIdx.x);
    const int threads = static_cast<int>(blockDim.x);
    std::byte* first = my_plane(planes) + 16 * thread;
    return {static_cast<int>(first - shared_memory()), 16 * threads, first, 16 * threads,
            small_quotient(planes.stride / 16 - thread + threads - 1, threads)};
  }
};

/// Turns samples into keys, or back. In line, it would slow the kernels of samples that skip it.
template <bool ToKeys, int Bytes>
__device__ __noinline__ void recode_vectors(KeyCode<Bytes> code, Hole hole, VectorShare share) {
  using Word = WordOf<Unsigned<Bytes>>;
  const HoleCode<Bytes> holes(hole, code.nan_last);
  const auto each_word = [&](auto recode, auto move) {
#pragma unroll 2
    for (int i = 0; i < share.count; ++i, share.from += share.step, share.to += share.to_step) {
      Word words[16 / sizeof(Word)];
      load_words<16 / sizeof(Word)>(words, shared_memory() + share.from);
#pragma unroll
      for (Word& word : words) word = ToKeys ? move(recode(word)) : recode(move(word));
      store_words<16 / sizeof(Word)>(share.to, words);
    }
  };
  const auto of_floats = [&](Word word) { return code.template of_floats<ToKeys>(word); };
  const auto of_integers = [&](Word word) { return code.of_integers(word); };
  if (!(ToKeys ? hole.moves_in : hole.moves_out))
    code.is_for_floats() ? each_word(of_floats, std::identity{}) : each_word(of_integers, std::identity{});
  else if (code.is_for_floats())
    each_word(of_floats, [&](Word word) { return holes.template swapped<ToKeys>(word); });
  else if (holes.only_turns())
    each_word(of_integers, [&](Word word) { return holes.template turned<ToKeys>(word); });
  else
    each_word(of_integers, [&](Word word) { return ToKeys ? holes.moved(word) : holes.restored(word); });
}

}  // namespace tamis::detail::gpu
