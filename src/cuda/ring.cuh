// A block's march through its stretch of a volume. See ring.hpp.
#pragma once

#include "cuda/ring.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

/// Where the window's slices are in the ring, at one step of the march.
struct Slots {
  const Ring& ring;
  int front;

  [[nodiscard]] __device__ Planes operator[](int k) const {
    const int slot = front + k - (front + k >= ring.depth.window ? ring.depth.window : 0);
    return {ring.first_slot.offset + slot * ring.slot_bytes, ring.first_slot.pitch, ring.first_slot.stride};
  }
};

/// For each slice of src calls `load(tile, slot)`, which ends by synchronising. Once the ring is full, each load is
/// followed by `compute(tile, slots)`, whose planes `out` are then stored as `Lane`s.
template <class Lane, Finish Pace = Finish::four, class Load, class Compute>
__device__ void march(const Tiling& tiling, const Ring& ring, Load load, Compute compute) {
  const Depth& depth = ring.depth;
  const std::int64_t volume = (tiling.first_item + blockIdx.z) / ring.stretches;
  const auto begin = static_cast<int>((tiling.first_item + blockIdx.z - volume * ring.stretches) * ring.length);
  const int count = min(static_cast<int>(depth.dst_slices) - begin, ring.length);
  int front = 0;
#pragma unroll 1
  for (int step = 1 - depth.window; step < count; ++step) {
    const Tile tile(tiling, blockIdx.x, tiling.first_row + blockIdx.y, volume * depth.dst_slices + begin + step);
    const std::int64_t z = map_index(depth.origin + begin + step + depth.window - 1, depth.src_slices, depth.border_z);
    const std::byte* data = tiling.src.data + volume * tiling.src.batch_stride + z * depth.src_slice_stride;
    const TileSource slice = tiling.src.slice_at(z < 0 ? nullptr : data);
    load(tile.reading(slice), Slots{ring, front}[0]);
    front = front + 1 < depth.window ? front + 1 : 0;
    if (step < 0) continue;
    compute(tile, Slots{ring, front});
    tile.store<Lane, Pace>();
  }
}

}  // namespace tamis::detail::gpu
