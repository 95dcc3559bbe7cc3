#pragma once

#include "core/checks.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::gpu {

/// Whether each output's sample of `other` is the middle one of its window, which a kernel then has at hand.
inline bool is_middle_of_windows(const ConstView& other, const Stencil& stencil) {
  const ConstView& src = stencil.src;
  const Point corner{stencil.origin.x + stencil.window.width / 2, stencil.origin.y + stencil.window.height / 2};
  const std::ptrdiff_t offset = corner.y * src.row_stride + corner.x * src.pixel_bytes();
  return other.type == src.type && other.row_stride == src.row_stride && other.batch_stride == src.batch_stride &&
         other.data == advanced(static_cast<const std::byte*>(src.data), offset) &&
         lies_within(corner.x, other.size.width, src.size.width) &&
         lies_within(corner.y, other.size.height, src.size.height);
}

}  // namespace tamis::detail::gpu
