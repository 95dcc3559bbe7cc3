// A block's tile. A tiled kernel calls `load`, computes planes `out` from planes `in`, and calls `store`.
#pragma once

#include "cuda/tile_lanes.cuh"
#include "cuda/tile_store.cuh"

namespace tamis::detail::gpu {

/// Stands for the lane of a kernel's results if that is of up to 32 bits, and only the tiling knows which.
struct AnyNarrowLane {};

/// The lane of the results of such sums.
template <class Sum>
using ResultLane = std::conditional_t<sizeof(Sum) == 8, double, AnyNarrowLane>;

class Tile {
 public:
  /// The tile of this block of a grid from `launch_tiles`.
  explicit __device__ Tile(const Tiling& tiling)
      : Tile(tiling, blockIdx.x, tiling.first_row + blockIdx.y, tiling.first_item + blockIdx.z) {}

  /// If the channels are not in planes of one block, each has a block of its own, and `column` counts those too.
  __device__ Tile(const Tiling& tiling, unsigned column, std::int64_t row, std::int64_t item)
      : tiling_(tiling), src_(&tiling.src), in_(&tiling.in), item_(item) {
    const unsigned across = tiling.by_groups.of_index(column);
    channel_ = static_cast<int>(column - across * tiling.groups);
    x_ = static_cast<int>(across) * tiling.width;
    y_ = static_cast<int>(row) * tiling.height;
  }

  /// The same tile, but it loads another image, which has src's shape or no width; or into other planes.
  [[nodiscard]] __device__ Tile reading(const TileSource& src) const {
    Tile tile = *this;
    tile.src_ = &src;
    tile.has_pixels_ = src.width > 0;
    return tile;
  }
  [[nodiscard]] __device__ Tile into(const Planes& in) const {
    Tile tile = *this;
    tile.in_ = &in;
    return tile;
  }

  /// The outputs that exist: less than the tiling's at the right and bottom. A kernel may compute the rest too, from
  /// whatever shared memory holds.
  [[nodiscard]] __device__ int width() const { return min(tiling_.width, tiling_.total_width - x_); }
  [[nodiscard]] __device__ int height() const { return min(tiling_.height, tiling_.total_height - y_); }

  /// The outputs' place in dst.
  [[nodiscard]] __device__ Patch outputs() const {
    if (tiling_.transposed) return {y_, x_, item_, height(), width(), channel_, tiling_.planes};
    return {x_, y_, item_, width(), height(), channel_, tiling_.planes};
  }

  /// All that the outputs' windows cover in src.
  [[nodiscard]] __device__ Patch inputs() const {
    return {x_ + tiling_.origin.x,
            y_ + tiling_.origin.y,
            item_,
            width() + tiling_.window_width - 1,
            height() + tiling_.window_height - 1,
            channel_,
            tiling_.planes};
  }

  /// The walk over `inputs()` if those are all inside the image, else one of no columns.
  [[nodiscard]] __device__ Walk whole_walk() const {
    const bool inner = static_cast<unsigned>(x_ - tiling_.inner_left) < tiling_.inner_width &&
                       static_cast<unsigned>(y_ - tiling_.inner_top) < tiling_.inner_height;
    return inner && has_pixels_ ? tiling_.load_walk : Walk{};
  }

  /// See `ReadAhead`. `load` does this itself.
  __device__ void read_ahead() const {
#if __CUDA_ARCH__ >= 900
    const ReadAhead& ahead = tiling_.ahead;
    if (ahead.share == 0 || threadIdx.x != blockDim.x - 1 || threadIdx.y != 0) return;
    const std::uintptr_t from = (ahead.first + item_ * tiling_.src.batch_stride + y_ * tiling_.src.row_stride +
                                 std::uintptr_t{blockIdx.x} * ahead.share) /
                                16 * 16;
    if (from >= ahead.begin && from + ahead.share <= ahead.end && from < ahead.end) {
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(ahead.share));
    }
#endif
  }

  /// The samples' bits. They go into `memory`, which is shared unless a tile is too large for that.
  template <int Bytes>
  __device__ void load(std::byte* memory = shared_memory()) const {
    read_ahead();
    load_patch<Unsigned<Bytes>>(*src_, inputs(), *in_, whole_walk(), memory);
    __syncthreads();
  }

  /// The samples as `Lane`s, which is the tiling's `lanes.in`. For a kernel that reads its tile in pieces, `patch` is
  /// one. Floats are made only from other floats, unless the kernel asks for them `FromIntegers` too.
  template <class Lane, bool FromIntegers = false>
  __device__ void load_lanes(const Patch& patch, const Walk& whole) const {
    if constexpr (!holds_keys(type_of<Lane>) && type_of<Lane> != Type::i32)
      load_values<Lane, FromIntegers>(*src_, patch, *in_, whole, tiling_.recodes_in);
    else
      load_patch<Lane>(*src_, patch, *in_, whole);
    __syncthreads();
    if constexpr (holds_keys(type_of<Lane>)) {
      if (!tiling_.recodes_in) return;
      recode<true, sizeof(Lane)>(tiling_.src.type, VectorShare::in_place(*in_));
      __syncthreads();
    }
  }

  template <class Lane>
  __device__ void load_lanes() const {
    read_ahead();
    load_lanes<Lane>(inputs(), whole_walk());
  }

  /// `Lane` is the tiling's `lanes.out`, or for results that are samples already, the unsigned type of their size.
  template <class Lane = AnyNarrowLane, Finish Pace = Finish::four>
  __device__ void store() const {
    __syncthreads();
    if constexpr (std::is_same_v<Lane, AnyNarrowLane>) {
      if (tiling_.recodes_out && recode_results<1>()) return;
      store_patch<Pace, 0>(tiling_, outputs());
    } else {
      if constexpr (holds_keys(type_of<Lane>)) {
        if (tiling_.recodes_out && recode_results<sizeof(Lane)>()) return;
      }
      store_patch<Pace, sizeof(Lane), type_of<Lane>>(tiling_, outputs());
    }
  }

 private:
  template <bool ToKeys, int Bytes>
  __device__ void recode(Type samples, const VectorShare& share) const {
    recode_vectors<ToKeys, Bytes>({samples, tiling_.lanes.nan_last}, tiling_.lanes.hole, share);
  }

  /// Whole rows of one plane go straight to dst, and then this is true.
  template <int Bytes>
  [[nodiscard]] __device__ bool recode_results() const {
    const Patch patch = outputs();
    const Walk& walk = tiling_.store_walk;
    const bool stores = patch.planes == 1 && patch.columns * Bytes == 16 * walk.columns && walk.across == walk.columns;
    VectorShare share = stores ? VectorShare{} : VectorShare::in_place(tiling_.out);
    if (stores) {
      for_each_column(walk, [&](int column, int row, int row_step) {
        share = {tiling_.out.offset + row * tiling_.out.pitch + 16 * column, row_step * tiling_.out.pitch,
                 row_of<std::byte>(tiling_.dst, patch.y + row, item_) + patch.x * Bytes + 16 * column,
                 row_step * tiling_.dst.row_stride, small_quotient(patch.rows - row + row_step - 1, row_step)};
      });
    }
    recode<false, Bytes>(tiling_.result, share);
    if (!stores) __syncthreads();
    return stores;
  }

  const Tiling& tiling_;
  const TileSource* src_;
  const Planes* in_;
  bool has_pixels_ = true;
  std::int64_t item_;
  int x_;
  int y_;
  int channel_;
};

}  // namespace tamis::detail::gpu
