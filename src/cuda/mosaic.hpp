// How the method `mosaic` cuts a job up.
#pragma once

#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// Equal rectangles of dst, numbered by image, row and column. In the mosaic each has a cell, which also holds its
/// halo. A small image is one piece.
struct Pieces {
  explicit Pieces(const Stencil& stencil) {
    const auto side_for = [](std::int64_t outputs, std::int64_t window, std::int64_t usual) {
      const std::int64_t most = std::max(usual, 8 * window);
      return outputs <= most ? outputs : round_up(ceil_div(outputs, ceil_div(outputs, most)), 16);
    };
    const auto [width, height] = stencil.dst.size;
    size = {side_for(width, stencil.window.width, 512), side_for(height, stencil.window.height, 128)};
    cell = {round_up(size.width + stencil.window.width - 1, 4), size.height + stencil.window.height - 1};
    across = ceil_div(width, size.width);
    down = ceil_div(height, size.height);
    count = across * down * stencil.dst.batch;
  }

  Size size;
  Size cell;            ///< A thread moves four samples, which never straddle two cells.
  std::int64_t across;  ///< The pieces of one image.
  std::int64_t down;
  std::int64_t count;
};

}  // namespace tamis::detail::gpu
