// For recipes in two stages, of which the second lays its window on the results of the first.
#pragma once

#include "core/chain.hpp"

namespace tamis::detail {

/// The part of its src that holds all that `stencil` reads, and on which its border works out the same. It is no larger
/// than what is read. With `wrap` it may cross an edge, since the first stage gives the same results beyond it.
inline Rect source_part(const Stencil& stencil) {
  const auto along = [&](std::int64_t origin, std::int64_t length, std::int64_t size) {
    const IndexRange reach{origin, origin + length};
    return stencil.border == Border::wrap && length <= size ? reach : source_of(reach, size, stencil.border);
  };
  const Size size = stencil.dst.size;
  const IndexRange x = along(stencil.origin.x, size.width + stencil.window.width - 1, stencil.src.size.width);
  const IndexRange y = along(stencil.origin.y, size.height + stencil.window.height - 1, stencil.src.size.height);
  return {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
}

/// Has `first`, which was made for the call's dst, write `part` of the image to `between`, and `second` read it there.
inline void join_through(const View& between, const Rect& part, Stencil& first, Stencil& second,
                         const StencilCall& call) {
  first.write_to(between);
  first.origin = {first.origin.x - call.corner().x + part.x, first.origin.y - call.corner().y + part.y};
  second.src = first.dst;
  second.origin = {second.origin.x - part.x, second.origin.y - part.y};
}

}  // namespace tamis::detail
