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
inline std::optional<Tiling> plan_joint_tiles(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                              const std::function<void(Tiling&)>& lay_out) {
  if (move_as_vectors(stencil.channels, stencil.src.channels)) {
    const auto tiling = plan_tiles(stencil, lanes, card, shape, lay_out);
    return tiling && tiling->planes >= stencil.channels ? tiling : std::nullopt;
  }
  if (stencil.channels > shape.threads || stencil.window.area() > 1 << 14) return {};
  const int threads = shape.threads / stencil.channels;
  shape.max_threads = 32 * stencil.channels;  // For the planner, which gives each plane whole warps.
  for (;;) {
    Tiling tiling = start_tiling(stencil, lanes, card, shape, stencil.channels);
    tiling.threads =
        threads;  // They need not make whole warps. The tiling's walks then no longer hold, but none is used.
    lay_out(tiling);
    const bool is_least = shape.width == shape.width_step && shape.height == shape.height_step;
    if (tiling.shared_bytes <= card.shared_bytes / (is_least ? 1 : 3)) return tiling;
    if (is_least) return {};
    if (shape.height == shape.height_step || (shape.width > shape.width_step && shape.width > 2 * shape.height))
      shape.width = round_up(shape.width / 2, shape.width_step);
    else
      shape.height = round_up(shape.height / 2, shape.height_step);
  }
}

}  // namespace tamis::detail::gpu
