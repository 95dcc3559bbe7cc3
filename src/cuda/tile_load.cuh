// The one place where tiled kernels read an image. It owns the border, alignment, bounds and channels.
//
// Inside the image, rows move as aligned 16-byte vectors that are shifted into place in registers, so an odd address
// costs what an even one does. The frame around that, which most tiles do not have, moves sample by sample.
#pragma once

#include <cuda_pipeline.h>

#include "cuda/block.cuh"
#include "cuda/samples.cuh"
#include "cuda/widen.cuh"

namespace tamis::detail::gpu {

/// A rectangle of the endless image that the border makes, and the channels to take from it.
struct Patch {
  std::int64_t x;
  std::int64_t y;
  std::int64_t item;
  int columns;
  int rows;
  int channel;  ///< The first.
  int planes;
};

/// Given a `Lane`, it widens the samples' values to that. Otherwise it moves their bits.
template <int Bytes, class Lane = Unsigned<Bytes>>
class PatchLoader {
 public:
  /// Rows of `to` must have room for `patch.columns` rounded up to a vector.
  __device__ PatchLoader(const TileSource& src, const Patch& patch, std::byte* to, const Planes& layout)
      : src_(src), patch_(patch), image_(src.data + patch.item * src.batch_stride), to_(to), layout_(layout) {}

  /// `whole` is the walk over the patch's vectors if the caller knows that it has no frame, and else has no columns.
  __device__ void load(const Walk& whole) const {
    const Core core = whole.columns != 0 ? Core{0, 0, patch_.rows, whole} : find_core();
    if (Bytes >= 4 && !widens && patch_.planes == 1 && __isShared(to_))
      copy_words(core);
    else if (patch_.planes == 1)
      load_vectors<1, Bytes >= 4 && !widens ? 1 : 3>(core);
    else if (patch_.planes == 3)
      load_vectors<3, 1>(core);
    else
      load_vectors<4, 1>(core);
    if (whole.columns != 0) return;

    const Gap columns{min(core.first * group, patch_.columns),
                      min((core.first + core.walk.columns) * group, patch_.columns)};
#pragma unroll 1
    for (int part = 0; part < 2; ++part) {
      const bool sides = part == 0;
      load_samples(sides ? 0 : columns.begin, sides ? patch_.columns : columns.end, sides ? columns : Gap{},
                   sides ? Gap{} : Gap{core.top, core.bottom});
    }
  }

 private:
  static constexpr int group = 16 / Bytes;  ///< The pixels that make a vector in each plane.
  static constexpr int lane_bytes = sizeof(Lane);
  static constexpr bool widens = lane_bytes > Bytes;

  /// What moves as vectors: `walk.columns` groups from `first` on, in the rows [top, bottom).
  struct Core {
    int first;
    int top;
    int bottom;
    Walk walk;
  };

  /// Indices to step over.
  struct Gap {
    int begin = 0;
    int end = 0;

    [[nodiscard]] __device__ int size() const { return end - begin; }
    [[nodiscard]] __device__ int skip(int index) const { return index < begin ? index : index + size(); }
  };

  /// An aligned vector may begin up to 15 bytes before the samples wanted, or end as many after. Rows that hold a whole
  /// group are at least 16 bytes apart, so only in the first and last could that leave the view.
  [[nodiscard]] __device__ Core find_core() const {
    const auto clamped = [](std::int64_t value, int most) {
      return static_cast<int>(min(max(value, std::int64_t{0}), std::int64_t{most}));
    };
    // A patch so small that one round of samples covers it is done soonest that way.
    const bool small = patch_.columns * patch_.rows <= 3 * static_cast<int>(blockDim.x);
    const int columns = patch_.planes == src_.channels && !small ? round_up(patch_.columns, group) : 0;
    const int first = ceil_div(clamped(-patch_.x, columns), group);
    const int last = max(clamped(src_.width - patch_.x, columns) / group, first);
    const int top = clamped(1 - patch_.y, patch_.rows);
    return {first, top, max(clamped(src_.height - 1 - patch_.y, patch_.rows), top), walk_over(last - first)};
  }

  /// Whole words need no shifting, so they go straight to shared memory, and all are in flight at once.
  __device__ void copy_words(const Core& core) const {
    const int quarter = 4 * core.walk.columns;
    for_each_column(core.walk, [&](int column, int row, int row_step) {
      row += core.top;
      const std::byte* from =
          image_ + (patch_.y + row) * src_.row_stride + Bytes * patch_.x + 4 * (4 * core.first + column);
      std::byte* to = to_ + row * layout_.pitch + 4 * (4 * core.first + column);
#pragma unroll 2
      for (; row < core.bottom; row += row_step, from += row_step * src_.row_stride, to += row_step * layout_.pitch) {
#pragma unroll
        for (int i = 0; i < 4; ++i) __pipeline_memcpy_async(to + i * quarter, from + i * quarter, 4);
      }
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  /// With the loads of `Depth` rows in flight at once.
  template <int Channels, int Depth>
  __device__ void load_vectors(const Core& core) const {
    constexpr int count = 4 * Channels;
    for_each_column(core.walk, [&](int column, int row, int row_step) {
      column += core.first;
      row += core.top;
      const std::byte* from =
          image_ + (patch_.y + row) * src_.row_stride + (patch_.x + column * group) * (Bytes * Channels);
      std::byte* to = to_ + row * layout_.pitch + group * lane_bytes * column;
      const int wanted = patch_.columns - group * column;
      const std::ptrdiff_t step = row_step * src_.row_stride;
#pragma unroll 1
      for (int left = core.bottom - row; left > 0; left -= Depth * row_step) {
        unsigned skew[Depth];
        std::uint32_t words[Depth][count + 4];
#pragma unroll
        for (int d = 0; d < Depth; ++d, from += step) {
          skew[d] = reinterpret_cast<std::uintptr_t>(from) % 16;
          const auto* vectors =
              reinterpret_cast<const uint4*>(reinterpret_cast<std::uintptr_t>(from) & ~std::uintptr_t{15});
#pragma unroll
          for (int v = 0; v <= Channels; ++v) {
            const uint4 vector = d * row_step < left && (v < Channels || skew[d] != 0) ? __ldg(vectors + v) : uint4{};
            load_words<4>(words[d] + 4 * v, &vector);
          }
        }
#pragma unroll
        for (int d = 0; d < Depth; ++d, to += row_step * layout_.pitch) {
          if (d * row_step >= left) break;
          drop_bytes<count>(words[d], skew[d]);
          store_planes<Channels>(to, words[d], wanted);
        }
      }
    });
  }

  /// Widened samples make several vectors, and a row has room only for those that hold the `wanted` pixels.
  template <int Channels>
  __device__ void store_planes(std::byte* to, const std::uint32_t* pixels, int wanted) const {
#pragma unroll
    for (int plane = 0; plane < Channels; ++plane) {
      std::uint32_t words[4];
#pragma unroll
      for (int w = 0; w < 4; ++w) {
        words[w] =
            Channels == 1 ? pixels[w] : rearranged_word<Bytes>(pixels, w, [&](int i) { return i * Channels + plane; });
      }
      if constexpr (widens) {
        constexpr int each = 16 / lane_bytes;
        Unsigned<lane_bytes> lanes[group];
        widen<Bytes, Lane>(src_.type, words, lanes);
#pragma unroll
        for (int i = 0; i < group; i += each) {
          if (i == 0 || i < wanted) store_words<each>(to + plane * layout_.stride + i * lane_bytes, lanes + i);
        }
      } else {
        store_words<4>(to + plane * layout_.stride, words);
      }
    }
  }

  /// The columns [begin, end) of every row, but for the gaps.
  __device__ void load_samples(int begin, int end, Gap column_gap, Gap row_gap) const {
    using Sample = Unsigned<Bytes>;
    constexpr int depth = 4;
    const int rows = patch_.rows - row_gap.size();
    if (rows == 0) return;
    for_each_column(walk_over((end - begin - column_gap.size()) * patch_.planes), [&](int index, int first_row,
                                                                                      int row_step) {
      const int pixel = small_quotient(index, patch_.planes);
      const int plane = index - pixel * patch_.planes;
      const int column = column_gap.skip(begin + pixel);
      const std::int64_t x = border_index(patch_.x + column, src_.width, src_.border);
      const std::byte* top = image_ + (x * src_.channels + patch_.channel + plane) * Bytes;
      std::byte* to = to_ + plane * layout_.stride + column * lane_bytes;
#pragma unroll 1
      for (int next = first_row; next < rows; next += depth * row_step) {
        // Past the end, a row is done again.
        const auto row = [&](int d) { return row_gap.skip(next + d * row_step < rows ? next + d * row_step : next); };
        Sample samples[depth];
#pragma unroll
        for (int d = 0; d < depth; ++d) {
          const std::int64_t y = border_index(patch_.y + row(d), src_.height, src_.border_y);
          samples[d] = static_cast<Sample>(src_.fill[0] | (Bytes == 8 ? std::uint64_t{src_.fill[1]} << 32 : 0));
          if (x >= 0 && y >= 0) samples[d] = __ldg(reinterpret_cast<const Sample*>(top + y * src_.row_stride));
        }
#pragma unroll
        for (int d = 0; d < depth; ++d) {
          Unsigned<lane_bytes> lane[] = {samples[d]};
          if constexpr (widens) {
            const std::uint32_t word = samples[d];
            widen<Bytes, Lane>(src_.type, &word, lane);
          }
          *reinterpret_cast<Unsigned<lane_bytes>*>(to + row(d) * layout_.pitch) = lane[0];
        }
      }
    });
  }

  const TileSource& src_;
  const Patch& patch_;
  const std::byte* image_;
  std::byte* to_;
  const Planes& layout_;
};

/// All of a block's threads call this. The caller synchronises them afterwards.
template <int Bytes, class Lane = Unsigned<Bytes>>
__device__ void load_patch(const TileSource& src, const Patch& patch, const Planes& to,
                           std::byte* memory = shared_memory(), const Walk& whole = {}) {
  PatchLoader<Bytes, Lane>(src, patch, memory + to.offset, to).load(whole);
}

}  // namespace tamis::detail::gpu
