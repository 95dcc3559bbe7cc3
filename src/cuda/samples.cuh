// Sample-by-sample access to global memory, for the general kernels: one thread computes one sample.
#pragma once

#include "core/depth.hpp"
#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

inline __device__ std::int64_t first_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
inline __device__ std::int64_t index_step() { return std::int64_t{gridDim.x} * blockDim.x; }

template <class T, class Void>
__device__ T* row_of(const BasicView<Void>& view, std::int64_t y, std::int64_t item) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return reinterpret_cast<T*>(static_cast<Byte*>(view.data) + y * view.row_stride + item * view.batch_stride);
}

template <class Void>
__device__ auto address_of(const BasicView<Void>& view, const Place& place) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return static_cast<Void*>(row_of<Byte>(view, place.y, place.item) +
                            (place.x * view.channels + place.channel) * size_of(view.type));
}

/// Calls `function(place)` for this thread's share of the outputs, in a grid from `grid_over(output_count(stencil))`.
template <class Function>
__device__ void for_each_output(const Stencil& stencil, Function function) {
  const auto [width, height] = stencil.dst.size;
  for (std::int64_t i = first_index(); i < output_count(stencil); i += index_step()) {
    const std::int64_t pixel = i / stencil.channels;
    const std::int64_t line = pixel / width;
    const std::int64_t item = line / height;
    function(Place{pixel - line * width, line - item * height, item, static_cast<int>(i - pixel * stencil.channels)});
  }
}

/// `border_index`, with its rare part out of line.
inline __device__ std::int64_t map_index(std::int64_t index, std::int64_t size, Border border) {
  struct Rare {
    static __device__ __noinline__ int map(std::int64_t index, int size, Border border) {
      return static_cast<int>(border_index(index, size, border));
    }
  };
  if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(size)) return index;
  return Rare::map(index, static_cast<int>(size), border);
}

using detail::for_each_cell;

/// The same for a stencil on images, in the few registers that a fast kernel can spare for its rare path.
template <class T, class Visit>
__device__ void for_each_cell(const Stencil& stencil, const Place& place, Visit visit) {
  const ConstView& src = stencil.src;
  const T outside = to_sample<T>(stencil.border_value);
  const int width = static_cast<int>(stencil.window.width);
  const std::int64_t left = place.x + stencil.origin.x;
#pragma unroll 1
  for (int j = 0; j < stencil.window.height; ++j) {
    const std::int64_t y = map_index(place.y + stencil.origin.y + j, src.size.height, stencil.border);
    const T* row = row_of<const T>(src, y, place.item) + place.channel;
#pragma unroll 1
    for (int i = 0; i < width; ++i) {
      const std::int64_t x = map_index(left + i, src.size.width, stencil.border);
      const bool inside = x >= 0 && y >= 0;
      if (inside || stencil.border != Border::ignore) visit(i, j, inside ? row[x * src.channels] : outside);
    }
  }
}

}  // namespace tamis::detail::gpu
