// Tiles for a window that spans slices. A block marches along z, and keeps the last few slices of its tile in a ring of
// slots in shared memory, so it loads one slice for each that it stores. ring.cuh has the march.
#pragma once

#include "core/depth.hpp"
#include "cuda/tiling.hpp"
#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

/// The second parameter of such a kernel.
struct Ring {
  Depth depth;
  int length;     ///< The slices of dst that one block takes.
  int stretches;  ///< The blocks that lie behind each other in a volume.
  Planes first_slot;
  int slot_bytes;

  /// Makes `planes`, which the tiling has just taken, the first of a slot for each slice of the window.
  void take_slots(Tiling& tiling, const Planes& planes) {
    first_slot = planes;
    slot_bytes = planes.stride * tiling.planes;
    tiling.take_bytes((depth.window - 1) * slot_bytes);
  }
};

struct RingPlan {
  Tiling tiling;  ///< Its window is one slice of the stencil's, and its batch counts stretches.
  Ring ring;
};

/// For a kernel whose threads share any tile: fewer of them if the slices are small.
inline TileShape for_slices(TileShape shape, const Stencil& stencil, const Card& card) {
  return with_busy_threads(shape, stencil, card, ceil_div(shape.width * shape.height, 2 * shape.threads));
}

/// As `plan_tiles`, with `lay_out(tiling, ring)`. A slice loads while the last is still being stored, so `out` must be
/// apart from all else; this sees to `spare`.
template <class LayOut>
std::optional<RingPlan> plan_ring(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                  LayOut lay_out) {
  Ring ring{*stencil.depth};
  const Depth& depth = ring.depth;
  Stencil slice = stencil;
  slice.window.height /= depth.window;
  constexpr int most = 128;  // Larger windows fit no card, and their bytes might not fit an int.
  if (std::max<std::int64_t>({slice.window.width, slice.window.height, depth.window}) > most) return {};
  std::optional<Tiling> tiling = plan_tiles(slice, lanes, card, shape, [&](Tiling& t) {
    if (t.planes > 1) t.take_out();
    lay_out(t, ring);
    t.spare = 0;
  });
  if (!tiling) return {};

  // Each stretch loads a window's depth more than it stores, so they are no shorter than it takes to keep the card
  // busy.
  const std::int64_t volumes = stencil.dst.batch / depth.dst_slices;
  const std::int64_t columns = tiling->columns_of_tiles() * tiling->rows_of_tiles() * tiling->groups * volumes;
  const std::int64_t wanted = std::int64_t{for_card(shared_tunings, card).ring_blocks} * card.multiprocessors;
  ring.length = static_cast<int>(ceil_div(depth.dst_slices, ceil_div(wanted, columns)));
  ring.length = std::max(ring.length, depth.window - 1);
  ring.stretches = static_cast<int>(ceil_div(depth.dst_slices, ring.length));
  tiling->dst.batch = volumes * ring.stretches;
  tiling->src.border_y = depth.border_y;
  return RingPlan{*tiling, ring};
}

}  // namespace tamis::detail::gpu
