// Any rank of a window with a depth that is too large for the other methods: a thread bisects each output's keys, which
// it reads from a ring of slices. Limited by integer instructions: about 60 for each cell.
#include "ops/rank/cuda/bisection.cuh"

#include "ops/rank/cuda/keys.cuh"
#include "ops/rank/cuda/methods.hpp"
#include "ops/rank/cuda/ring_cells.cuh"
#include "ops/rank/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

template <class Lane>
__global__ __launch_bounds__(max_tile_threads, 1) void bisect_windows(const __grid_constant__ Tiling tiling,
                                                                      const __grid_constant__ Ring ring,
                                                                      const __grid_constant__ RingCells cells,
                                                                      const __grid_constant__ Ranking job) {
  using Key = WordOf<Lane>;
  cells.list(tiling, ring, sizeof(Lane));
  const auto load = [](const Tile& tile, const Planes& slot) { tile.into(slot).load_lanes<Lane>(); };
  march<Lane, Finish::one>(tiling, ring, load, [&](const Tile& tile, Slots slots) {
    cells.turn_to(slots);
    const int count = cells.count();
    const Place first = corner_of(tile);
    const KeyCode<sizeof(Lane)> code{tiling.result};
    for_each_task(tile.width(), tile.height(), [&](int x, int y) {
      const std::byte* corner = my_plane(ring.first_slot) + y * ring.first_slot.pitch + x * sizeof(Lane);
      const auto for_each_key = [&](auto visit) {
#pragma unroll 8
        for (int i = 0; i < count; ++i) visit(*reinterpret_cast<const Lane*>(corner + cells.offsets()[i]));
      };
      KeyRange<Key> found = range_of<Key>(for_each_key);
      const bool has_nan = code.is_for_floats() && found.low == 0;
      found = count == 0 ? KeyRange<Key>{code.key(0), code.key(0)}
              : has_nan  ? KeyRange<Key>{}
                         : bisect(found, job.ranks_at({first.x + x, first.y + y, first.item, first.channel}, count),
                                  for_each_key);
      if (found.low != found.high)
        found.low =
            code.key(mean_of_samples(code.type, code.sample(found.low), code.sample(found.high), tiling.rounding));
      reinterpret_cast<Lane*>(my_plane(tiling.out) + y * tiling.out.pitch)[x] = found.low;
    });
  });
}

}  // namespace

bool rank_by_bisection(const Ranking& job, Call& call) {
  const Type lane = key_lane(job.stencil.src.type);
  const TileShape shape{for_card(rank_tunings, call.card()).bisection_tile, 16, 4};
  int list_offset = 0;
  const auto plan = plan_ring(job.stencil, {lane, lane}, call.card(), shape, [&](Tiling& t, Ring& ring) {
    ring.take_slots(t, t.take((t.width + t.window_width - 1) * size_of(lane), t.height + t.window_height - 1));
    t.out = t.take_out();
    list_offset = t.take_bytes(RingCells::bytes_for(job.most_cells()));
  });
  if (!plan) return false;
  dispatch_size(lane, [&]<class Lane>() {
    launch_tiles(call, bisect_windows<Lane>, plan->tiling, plan->ring, {call, job.mask, job.most_cells(), list_offset},
                 job);
  });
  return true;
}

}  // namespace tamis::detail::gpu
