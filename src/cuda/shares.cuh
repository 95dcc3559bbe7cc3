// How a pointwise kernel divides its work. A thread takes a few blocks of four neighbours, far enough apart in a row
// that the rest of its warp takes those between.
#pragma once

#include "cuda/block.cuh"
#include "cuda/epilogue.cuh"

namespace tamis::detail::gpu {

/// Shares a shape's samples among threads. If all channels are treated alike they are just a longer row, and otherwise
/// a thread keeps to one. A row is cut into stretches, in which each of `lanes` threads has `Quads` times four columns.
template <int Quads>
struct Shares {
  Shares(const Stencil& stencil, bool channels_alike)
      : gap(channels_alike ? 1 : stencil.dst.channels),
        channels(channels_alike ? 1 : stencil.channels),
        width(stencil.dst.size.width * stencil.dst.channels / gap),
        height(stencil.dst.size.height),
        lanes(static_cast<int>(std::min<std::int64_t>(ceil_div(width, 4 * Quads), 256))),
        stretches(ceil_div(width, 4 * Quads * lanes)),
        total(lanes * stretches * channels * height * stencil.dst.batch) {}

  /// Calls `visit(place, x)` for this thread's blocks, in a grid from `grid_over(total)`. `x` is the first column.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    const int step = 4 * lanes;
#pragma unroll 1
    for (std::int64_t share = first_index(); share < total; share += index_step()) {
      std::int64_t rest = share;
      const auto next_digit = [&](std::int64_t base) -> std::int64_t {
        if (base == 1) return 0;
        const std::int64_t whole = rest;
        rest = total >> 32 == 0 ? static_cast<std::uint32_t>(rest) / static_cast<std::uint32_t>(base) : rest / base;
        return whole - rest * base;
      };
      const std::int64_t channel = next_digit(channels);
      std::int64_t x = 4 * next_digit(lanes);
      const std::int64_t start = next_digit(stretches) * Quads * step;
      const std::int64_t y = next_digit(height);
      const std::int64_t end = min(start + Quads * step, width);
      // This goes round again only for the last few columns of a row.
#pragma unroll 1
      for (x += start; x < end;) {
        const auto left = static_cast<int>(end - x);
        const int quads = left < 4 ? 1 : small_quotient(left - 4, step) + 1;
        visit(BlockPlace<Quads, 4>{x * gap + channel, y, rest, gap, {std::int64_t{step} * gap, 0}, quads, min(left, 4)},
              x);
        x += quads * step;
      }
    }
  }

  int gap;
  int channels;
  std::int64_t width;
  std::int64_t height;
  int lanes;
  std::int64_t stretches;
  std::int64_t total;
};

}  // namespace tamis::detail::gpu
