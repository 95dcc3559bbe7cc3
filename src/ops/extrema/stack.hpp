// The last step of a mask that goes in parts.
#pragma once

#include "core/depth.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

/// Runs `job`, whatever its window, on the same pixel of `count` images. src is the first, and each of the others lies
/// `stride` bytes after the one before.
inline void run_through_stack(Extremum job, int count, std::ptrdiff_t stride, Call& call) {
  const Depth depth{.window = count, .src_slices = count, .src_slice_stride = stride};
  constexpr std::uint8_t set = 1;  // The methods for volumes take no rectangles.
  job.mask = Cells::repeating(set, 1, count);
  job.stencil.window = {1, count};
  job.stencil.origin = {};
  job.stencil.depth = &depth;
  run(job, call);
}

}  // namespace tamis::detail
