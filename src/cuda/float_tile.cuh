// Tiles for kernels that compute in floats whatever the samples are, and so need only one instance.
#pragma once

#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

/// For a tiling whose `lanes.in` is f32, of a src that `fits_f32`.
inline __device__ void load_floats(const Tile& tile) {
  tile.read_ahead();
  tile.load_lanes<float, true>(tile.inputs(), tile.whole_walk());
}

template <class T>
__device__ T* cell_of(const Planes& planes, int x, int y, int plane = 0) {
  return shared_at<T>(planes.offset + plane * planes.stride + y * planes.pitch) + x;
}

/// `Count` neighbouring floats, a multiple of 4, from a column that is one too.
template <int Count>
__device__ void load_row(float* values, const float* from) {
#pragma unroll
  for (int i = 0; i < Count; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(from + i);
    values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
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

/// Writes `Rows` rows of four results to one channel of dst, from (x, y) of the `outputs` on and no further than they.
template <int Rows>
__device__ void store_block(const float (&results)[Rows * 4], const View& dst, Rounding rounding, const Patch& outputs,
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
