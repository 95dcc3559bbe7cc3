// A block's threads and shared memory.
#pragma once

#include "core/reciprocal.hpp"
#include "cuda/early_start.cuh"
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

inline __device__ float reciprocal_of(int value) { return rough_reciprocal(static_cast<float>(value)); }

/// `a` / `b` for 0 <= a < 2^20 and b > 0, in a fifth of the instructions of an integer division.
inline __device__ int small_quotient(int a, int b) {
  return __float2int_rz((static_cast<float>(a) + 0.5F) * reciprocal_of(b));
}

/// Calls `function` with `value`, clamped to [`Least`, `Most`], as a constant: a way into unrolled code.
template <int Least, int Most, class Function>
__device__ void with_constant(int value, Function function) {
  constexpr int middle = (Least + Most) / 2;
  if constexpr (Least == Most)
    function(std::integral_constant<int, Least>{});
  else if (value <= middle)
    with_constant<Least, middle>(value, function);
  else
    with_constant<middle + 1, Most>(value, function);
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

inline __device__ Walk walk_over(int columns) {
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
  const int across = max(min(columns, threads), 1);
  return {columns, across, small_quotient(threads, across),
          __float2int_rz(reciprocal_of(across) * (1 << Walk::bits)) + 2};
}

/// Calls `visit(column, first_row, row_step)` for this thread's columns.
template <class Visit>
__device__ void for_each_column(const Walk& walk, Visit visit) {
  const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  const int first_row = thread * walk.reciprocal >> Walk::bits;
  if (first_row >= walk.row_step) return;
#pragma unroll 1
  for (int column = thread - first_row * walk.across; column < walk.columns; column += walk.across)
    visit(column, first_row, walk.row_step);
}

}  // namespace tamis::detail::gpu
