// For a tiled kernel that loads its window's slices one after the other, and keeps none of them. Unlike a ring, that
// needs no more room for a deeper window.
#pragma once

#include "core/depth.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

/// A kernel parameter, declared `const __grid_constant__`. An image counts as one slice.
class WindowSlices {
 public:
  /// The tiling's window must lie within a slice.
  explicit WindowSlices(const Stencil& stencil) : stencil_(stencil), depth_(Depth::of(stencil)) {}

  [[nodiscard]] __device__ int count() const { return depth_.window; }

  /// Calls `visit(k, tile)` with a tile that reads slice k, unless the border `ignore` leaves that out.
  template <class Visit>
  __device__ void for_each(const Tiling& tiling, const Tile& tile, Visit visit) const {
    const Depth::Slices slices(depth_, stencil_, tile.outputs().item);
#pragma unroll 1
    for (int k = 0; k < count(); ++k) {
      TileSource slice = tiling.src.slice_at(slices[k]);
      if (slice.data == nullptr && depth_.border_z == Border::ignore) continue;
      slice.border_y = depth_.border_y == Border::ignore ? Border::replicate : depth_.border_y;
      visit(k, tile.reading(slice));
    }
  }

 private:
  Stencil stencil_;
  Depth depth_;
};

}  // namespace tamis::detail::gpu
