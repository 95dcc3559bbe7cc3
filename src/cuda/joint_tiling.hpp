// Tiles for kernels that look at all of a pixel's channels at once, however many there are. Such a kernel shares its
// work by `for_each_joint_task`, and loads by `load_joint_reals` (float_tile.cuh).
#pragma once

#include "cuda/tiling.hpp"

namespace tamis::detail::gpu {

/// Whether so many channels of a pixel move as vectors, as in any other tile.
TAMIS_HD constexpr bool move_as_vectors(int wanted, int channels) {
  return wanted == 1 || (wanted >= 3 && channels <= 4);
}

/// As `plan_tiles`, with a plane for each of src's channels unless the stencil has only one.
std::optional<Tiling> plan_joint_tiles(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                       const std::function<void(Tiling&)>& lay_out);

}  // namespace tamis::detail::gpu
