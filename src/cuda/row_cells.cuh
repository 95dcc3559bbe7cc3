// The loads of a kernel for images of one row and one channel. Its grid's y counts the images.
#pragma once

#include "cuda/epilogue.cuh"

namespace tamis::detail::gpu {

template <class Value>
__device__ __noinline__ Value cell_of_row(const Stencil& row, std::int64_t place) {
  const std::int64_t x = border_index(place, row.src.size.width, row.border);
  Value sample[] = {static_cast<Value>(row.border_value)};
  if (x >= 0) BlockPlace<1, 1>{x, 0, blockIdx.y}.in(row.src).load(sample);
  return sample[0];
}

/// The cells from the first one of the window of `output` on.
template <class Value, int Count>
__device__ void load_cells_of_row(Value (&cells)[Count], const Stencil& row, std::int64_t output) {
  const std::int64_t left = output + row.origin.x;
  if (left >= 0 && left + Count <= row.src.size.width)
    return BlockPlace<Count, 1>{left, 0, blockIdx.y, 1, {1, 0}}.in(row.src).load(cells);
#pragma unroll
  for (int i = 0; i < Count; ++i) cells[i] = cell_of_row<Value>(row, left + i);
}

}  // namespace tamis::detail::gpu
