// A block's threads and shared memory.
#pragma once

#include "cuda/lanes.cuh"
#include "cuda/tiling.hpp"

namespace tamis::detail::gpu {

inline __device__ std::byte* shared_memory() {
  extern __shared__ uint4 memory[];
  return reinterpret_cast<std::byte*>(memory);
}

template <class T>
__device__ T* shared_at(int offset) {
  return reinterpret_cast<T*>(shared_memory() + offset);
}

/// The plane that this thread works on.
inline __device__ std::byte* my_plane(const Planes& planes) {
  return shared_memory() + planes.offset + threadIdx.y * planes.stride;
}

/// `a` / `b` for 0 <= a < 2^20 and b > 0, in a fifth of the instructions of an integer division.
inline __device__ int small_quotient(int a, int b) {
  return __float2int_rz(__fdividef(static_cast<float>(a) + 0.5F, static_cast<float>(b)));
}

/// Calls `task(column, row)` for a grid of tasks, shared among the threads of one plane with columns running fastest.
template <class Task>
__device__ void for_each_task(int columns, int rows, Task task) {
#pragma unroll 1
  for (int index = static_cast<int>(threadIdx.x); index < columns * rows; index += static_cast<int>(blockDim.x)) {
    const int row = small_quotient(index, columns);
    task(index - row * columns, row);
  }
}

/// Shares a grid among all of a block's threads so that each stays in its column, and addresses need only be stepped.
/// Calls `walk(column, first_row, row_step)`.
template <class Walk>
__device__ void for_each_column(int columns, Walk walk) {
  if (columns <= 0) return;
  const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
  const int across = min(columns, threads);
  const int first_row = small_quotient(thread, across);
  const int row_step = small_quotient(threads, across);
  if (first_row >= row_step) return;
#pragma unroll 1
  for (int column = thread - first_row * across; column < columns; column += across) walk(column, first_row, row_step);
}

}  // namespace tamis::detail::gpu
