// Tiles for kernels that compute in floats or doubles whatever the samples are, and so need few instances.
#pragma once

#include <array>

#include "cuda/joint_tiling.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

template <class T>
__device__ T* cell_of(const Planes& planes, int x, int y, int plane = 0) {
  return shared_at<T>(planes.offset + plane * planes.stride + y * planes.pitch) + x;
}

/// Neighbours that move as vectors.
template <class Value>
struct alignas(16) Four {
  Value values[4];
};

/// `Count` neighbours, a multiple of 4, from a column that is one too.
template <int Count, class Value>
__device__ void load_row(Value* values, const Value* from) {
#pragma unroll
  for (int i = 0; i < Count; i += 4) {
    const Four<Value> four = *reinterpret_cast<const Four<Value>*>(from + i);
#pragma unroll
    for (int k = 0; k < 4; ++k) values[i + k] = four.values[k];
  }
}

/// As `for_each_task`, but shared among the threads of all planes.
template <class Task>
__device__ void for_each_joint_task(int columns, int rows, Task task) {
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
#pragma unroll 1
  for (int index = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); index < columns * rows; index += threads) {
    const int row = small_quotient(index, columns);
    task(index - row * columns, row);
  }
}

/// The rows whose loads a thread has in flight at once.
inline constexpr int inner_rows = 6;

/// The commonest load: one channel of 8 or 16 bits, inside the image, four samples at a time. `convert(words)` makes
/// floats of them. As in `VectorLoader`, the aligned words around such a patch may be read.
template <int Bytes, class Convert>
__device__ void load_inner(const TileSource& src, const Patch& patch, const Planes& to, Convert convert) {
  const std::byte* corner = src.data + patch.item * src.batch_stride + patch.y * src.row_stride + patch.x * Bytes;
  for_each_joint_task(ceil_div(patch.columns, 4), ceil_div(patch.rows, inner_rows), [&](int across, int down) {
    const int top = min(inner_rows * down, patch.rows - inner_rows);  // The last rows overlap those before.
    auto address = reinterpret_cast<std::uintptr_t>(corner + top * src.row_stride + 4 * Bytes * across);
    std::uint32_t words[inner_rows][Bytes];
#pragma unroll
    for (int j = 0; j < inner_rows; ++j, address += src.row_stride) {
      const auto* aligned = reinterpret_cast<const std::uint32_t*>(address & ~std::uintptr_t{3});
#pragma unroll
      for (int w = 0; w < Bytes; ++w)
        words[j][w] = __funnelshift_r(__ldg(aligned + w), __ldg(aligned + w + 1), 8 * static_cast<unsigned>(address));
    }
#pragma unroll
    for (int j = 0; j < inner_rows; ++j) *cell_of<Four<float>>(to, across, top + j) = convert(words[j]);
  });
}

/// As `sample_at`. A signed sample's key is taken for it, and is as much too large as the `top` bit is worth.
template <int Bytes>
__device__ Four<float> floats_of_integers(const std::uint32_t* words, std::uint32_t top) {
  const std::uint32_t tops = top * (Bytes == 1 ? 0x0101'0101 : 0x0001'0001);
  const auto at = [&](int i) {
    const int selector = Bytes == 1 ? 0x7440 + i : 0x7410 + 0x22 * (i % 2);
    return __uint_as_float(__byte_perm(words[i * Bytes / 4] ^ tops, 0x4b00'0000, selector)) -
           __uint_as_float(0x4b00'0000 + top);
  };
  return {{at(0), at(1), at(2), at(3)}};
}

inline __device__ void load_inner(const TileSource& src, const Patch& patch, const Planes& to) {
  const Type type = src.type;
  if (bytes_of(type) == 1) {
    return load_inner<1>(src, patch, to, [&](const std::uint32_t* words) {
      return floats_of_integers<1>(words, type == Type::i8 ? 0x80 : 0);
    });
  }
  load_inner<2>(src, patch, to, [&](const std::uint32_t* words) {
    if (!is_float(type)) return floats_of_integers<2>(words, type == Type::i16 ? 0x8000 : 0);
    std::uint32_t bits[4];
    widen<2, float>(type, words, bits);
    return bits_as<Four<float>>(std::to_array(bits));
  });
}

/// The cells that a thread loads in one round, for a patch that small.
inline constexpr int few_cells = 14;

/// A small image's time is that of its slowest tile, which is at the edge. This loads any such patch without a wait
/// between its parts.
template <class T>
__device__ void load_few(const TileSource& src, const Patch& patch, const Planes& to) {
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
  const int across = patch.columns * patch.planes;
  const int step = small_quotient(threads, across);
  const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  const int first = small_quotient(thread, across);
  if (first >= step) return;
  const int column = small_quotient(thread - first * across, patch.planes);
  const int plane = thread - first * across - column * patch.planes;
  const std::int64_t x = map_index(patch.x + column, src.width, src.border);
  const std::byte* top =
      src.data + patch.item * src.batch_stride + (x * src.channels + patch.channel + plane) * sizeof(T);
  int rows[few_cells];
#pragma unroll
  for (int j = 0; j < few_cells; ++j)
    rows[j] = static_cast<int>(map_index(patch.y + min(first + j * step, patch.rows - 1), src.height, src.border_y));
  T samples[few_cells];
#pragma unroll
  for (int j = 0; j < few_cells; ++j) {
    samples[j] = bits_as<T>(static_cast<Key<T>>(src.fill[0]));
    if (x >= 0 && rows[j] >= 0) samples[j] = __ldg(reinterpret_cast<const T*>(top + rows[j] * src.row_stride));
  }
#pragma unroll
  for (int j = 0; j < few_cells; ++j) {
    if (first + j * step < patch.rows)
      *cell_of<float>(to, column, first + j * step, plane) = converted<float>(samples[j]);
  }
}

/// For a tiling whose `lanes.in` is f32, of a src that `fits_f32`.
inline __device__ void load_floats(const Tiling& tiling, const Tile& tile) {
  tile.read_ahead();
  const Patch patch = tile.inputs();
  const Walk whole = tile.whole_walk();
  const Type type = tiling.src.type;
  const int rows_at_once = small_quotient(static_cast<int>(blockDim.x * blockDim.y), patch.columns * patch.planes);
  if (type != Type::f32 && patch.planes == 1 && whole.columns != 0 && patch.rows >= inner_rows)
    load_inner(tiling.src, patch, tiling.in);
  else if (patch.rows > few_cells * rows_at_once || (type != Type::u8 && type != Type::f32))
    return tile.load_lanes<float, true>(patch, whole);
  else if (type == Type::u8)
    load_few<std::uint8_t>(tiling.src, patch, tiling.in);
  else
    load_few<float>(tiling.src, patch, tiling.in);
  __syncthreads();
}

/// The same, or for a tiling whose `lanes.in` is f64.
template <class Value>
__device__ void load_reals(const Tiling& tiling, const Tile& tile) {
  if constexpr (std::is_same_v<Value, float>)
    load_floats(tiling, tile);
  else
    tile.load_lanes<Value>();
}

/// The same for a tiling from `plan_joint_tiles`.
template <class Value>
__device__ void load_joint_reals(const Tiling& tiling, const Tile& tile) {
  if (move_as_vectors(tiling.planes, tiling.src.channels)) return load_reals<Value>(tiling, tile);
  load_any_values<Value>(tiling.src, tile.inputs(), tiling.in);
  __syncthreads();
}

/// Writes `Rows` rows of four results to one channel of dst, from (x, y) of the `outputs` on and no further than they.
template <int Rows, class Value>
__device__ void store_block(const Value (&results)[Rows * 4], const View& dst, Rounding rounding, const Patch& outputs,
                            int x, int y, int channel) {
  const BlockPlace<Rows, 4> place{(outputs.x + x) * dst.channels + channel,
                                  outputs.y + y,
                                  outputs.item,
                                  dst.channels,
                                  Point{0, 1},
                                  outputs.rows - y,
                                  min(outputs.columns - x, 4)};
  place.in(dst).store(results, rounding);
}

}  // namespace tamis::detail::gpu
