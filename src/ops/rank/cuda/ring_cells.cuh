// A mask's set cells, as offsets into a ring of slices.
#pragma once

#include "cuda/cells.hpp"
#include "cuda/ring.cuh"

namespace tamis::detail::gpu {

/// A kernel parameter, declared `const __grid_constant__`. The list is in shared memory, in no order.
class RingCells {
 public:
  static int bytes_for(int most_cells) { return 16 + 2 * static_cast<int>(sizeof(int)) * round_up(most_cells, 4); }

  RingCells(Call& call, const Cells& mask, int most_cells, int offset)
      : mask_(call, mask), room_(round_up(most_cells, 4)), offset_(offset) {}

  /// The block synchronises before it goes on.
  __device__ void list(const Tiling& tiling, const Ring& ring, int cell_bytes) const {
    const Cells mask = mask_.get();
    if (threadIdx.x == 0) *shared_at<int>(offset_) = 0;
    __syncthreads();
    const int slices = ring.depth.window;
    for_each_task(tiling.window_width, threadIdx.y == 0 ? tiling.window_height : 0, [&](int x, int y) {
      for (int k = 0; k < slices; ++k) {
        if (mask.is_set(x, y * slices + k))
          places()[atomicAdd(shared_at<int>(offset_), 1)] = k << 24 | (y * ring.first_slot.pitch + x * cell_bytes);
      }
    });
  }

  /// Sets the offsets for one step of the march, and synchronises.
  __device__ void turn_to(Slots slots) const {
    for (int i = static_cast<int>(threadIdx.x); i < count() && threadIdx.y == 0; i += static_cast<int>(blockDim.x))
      offsets()[i] = slots[places()[i] >> 24].offset - slots.ring.first_slot.offset + (places()[i] & 0xff'ffff);
    __syncthreads();
  }

  [[nodiscard]] __device__ int count() const { return *shared_at<int>(offset_); }
  /// In bytes, from a window's corner in the first slot.
  [[nodiscard]] __device__ int* offsets() const { return shared_at<int>(offset_ + 16); }

 private:
  [[nodiscard]] __device__ int* places() const { return offsets() + room_; }

  CellParameter mask_;
  int room_;
  int offset_;
};

}  // namespace tamis::detail::gpu
