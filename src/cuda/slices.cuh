// For a tiled kernel that loads its window's slices one after the other, and keeps none of them. Unlike a ring, that
// needs no more room for a deeper window.
#pragma once

#include "core/depth.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

/// A kernel parameter, declared `const __grid_constant__`. An image counts as one slice.
class WindowSlices {
 public:
  /// Also readies `tiling`, whose window lies within a slice.
  WindowSlices(const Stencil& stencil, Tiling& tiling) : stencil_(stencil), depth_(Depth::of(stencil)) {
    tiling.src.batch_stride = 0;
    tiling.ahead = {};
    tiling.src.border_y = depth_.border_y == Border::ignore ? Border::replicate : depth_.border_y;
  }

  [[nodiscard]] __device__ int count() const { return depth_.window; }

  /// Calls `visit(k, tile)` with a tile that reads slice k, unless the border `ignore` leaves that out.
  template <class Visit>
  __device__ void for_each(const Tiling& tiling, const Tile& tile, Visit visit) const {
    const Depth::Slices slices(depth_, stencil_, tile.outputs().item);
#pragma unroll 1
    for (int k = 0; k < count(); ++k) {
      TileSource slice = tiling.src;
      slice.data = slices[k];
      if (slice.data == nullptr && depth_.border_z == Border::ignore) continue;
      if (slice.data == nullptr) slice.width = 0, slice.border = Border::constant;
      visit(k, tile.reading(slice));
    }
  }

 private:
  Stencil stencil_;
  Depth depth_;
};

}  // namespace tamis::detail::gpu
