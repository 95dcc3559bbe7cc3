// The one place where tiled kernels read an image. It owns the border, alignment, bounds and channels.
//
// Inside the image, rows move as aligned 16-byte vectors that are shifted into place in registers, so an odd address
// costs what an even one does. The frame around that, which most tiles do not have, moves sample by sample.
#pragma once

#include <cuda_pipeline.h>

#include <cstring>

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

/// Indices to step over.
struct Gap {
  int begin = 0;
  int end = 0;

  [[nodiscard]] __device__ int size() const { return end - begin; }
  [[nodiscard]] __device__ int skip(int index) const { return index < begin ? index : index + size(); }
};

/// The part of a patch that its frame surrounds.
struct Opening {
  Gap columns;
  Gap rows;
};

/// Calls `function(bytes)` with a constant: the one of the `Sizes` that `size` is, or else the last.
template <int First, int... Sizes, class Function>
__device__ auto with_size(int size, Function function) {
  if constexpr (sizeof...(Sizes) != 0) {
    if (size != First) return with_size<Sizes...>(size, function);
  }
  return function(std::integral_constant<int, First>{});
}

/// Loads what can move as vectors. Samples of fewer `Bytes` than a `Lane` are widened to it.
template <int Bytes, class Lane>
class VectorLoader {
 public:
  __device__ VectorLoader(const TileSource& src, const Patch& patch, std::byte* to, const Planes& layout)
      : src_(src), patch_(patch), image_(src.data + patch.item * src.batch_stride), to_(to), layout_(layout) {}

  [[nodiscard]] __device__ Opening load(const Walk& whole) const {
    const Core core = whole.columns != 0 ? Core{0, 0, patch_.rows, whole} : find_core();
    if (Bytes >= 4 && !widens && patch_.planes == 1 && __isShared(to_))
      copy_words(core);
    else if (patch_.planes == 1)
      load_vectors<1, Bytes >= 4 && !widens ? 1 : 3>(core);
    else if (patch_.planes == 3)
      load_vectors<3, 1>(core);
    else
      load_vectors<4, 1>(core);
    return {{min(core.first * group, patch_.columns), min((core.first + core.walk.columns) * group, patch_.columns)},
            {core.top, core.bottom}};
  }

 private:
  static constexpr int group = 16 / Bytes;  ///< The pixels that make a vector in each plane.
  static constexpr int lane_bytes = sizeof(Lane);
  static constexpr bool widens = lane_bytes > Bytes;

  /// `walk.columns` groups from `first` on, in the rows [top, bottom).
  struct Core {
    int first;
    int top;
    int bottom;
    Walk walk;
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

  const TileSource& src_;
  const Patch& patch_;
  const std::byte* image_;
  std::byte* to_;
  const Planes& layout_;
};

/// Turns rows of the endless image, counted from `top`, into rows of src; -1 for the constant.
template <int Count>
__device__ void find_rows(const TileSource& src, std::int64_t top, int (&rows)[Count]) {
  bool inside = true;
#pragma unroll
  for (const int row : rows) inside &= static_cast<std::uint64_t>(top + row) < static_cast<unsigned>(src.height);
  if (inside) {
#pragma unroll
    for (int& row : rows) row += static_cast<int>(top);
    return;
  }
  // They rotate through one copy of the border's code, which is long.
#pragma unroll 1
  for (int turn = 0; turn < Count; ++turn) {
    const auto y = static_cast<int>(border_index(top + rows[0], src.height, src.border_y));
#pragma unroll
    for (int i = 1; i < Count; ++i) rows[i - 1] = rows[i];
    rows[Count - 1] = y;
  }
}

/// The bits of `Lane`s for some samples in a column, which begins at `top` or is null for the constant.
template <int Bytes, class Lane, int Count>
__device__ void read_column(const TileSource& src, const std::byte* top, const int (&rows)[Count],
                            Unsigned<sizeof(Lane)> (&lanes)[Count]) {
  using Sample = Unsigned<Bytes>;
  Sample samples[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    samples[i] = static_cast<Sample>(src.fill[0] | (Bytes == 8 ? std::uint64_t{src.fill[1]} << 32 : 0));
    if (top != nullptr && rows[i] >= 0)
      samples[i] = __ldg(reinterpret_cast<const Sample*>(top + rows[i] * src.row_stride));
  }
  if constexpr (Bytes == sizeof(Lane)) {
#pragma unroll
    for (int i = 0; i < Count; ++i) lanes[i] = samples[i];
  } else {
    std::uint32_t words[Count * Bytes / 4];
    std::memcpy(words, samples, sizeof words);
    widen<Bytes, Lane>(src.type, words, lanes);
  }
}

/// The columns [begin, end) of every row, sample by sample, but for the `gaps`.
template <class Lane, int... Sizes>
__device__ void load_samples(const TileSource& src, const Patch& patch, std::byte* to, const Planes& layout, int begin,
                             int end, const Opening& gaps) {
  constexpr int depth = 4;
  const int rows = patch.rows - gaps.rows.size();
  if (rows == 0) return;
  const int size = with_size<Sizes...>(bytes_of(src.type), [](int bytes) { return bytes; });
  const Walk walk = walk_over((end - begin - gaps.columns.size()) * patch.planes);
  for_each_column(walk, [&](int index, int first_row, int row_step) {
    const int pixel = small_quotient(index, patch.planes);
    const int plane = index - pixel * patch.planes;
    const int column = gaps.columns.skip(begin + pixel);
    const std::int64_t x = border_index(patch.x + column, src.width, src.border);
    const std::byte* top =
        x < 0 ? nullptr : src.data + patch.item * src.batch_stride + (x * src.channels + patch.channel + plane) * size;
    std::byte* first = to + plane * layout.stride + column * sizeof(Lane);
#pragma unroll 1
    for (int next = first_row; next < rows; next += depth * row_step) {
      // Past the end, a row is done again.
      const auto row = [&](int d) { return gaps.rows.skip(next + d * row_step < rows ? next + d * row_step : next); };
      int in_src[depth] = {row(0), row(1), row(2), row(3)};
      find_rows(src, patch.y, in_src);
      Unsigned<sizeof(Lane)> lanes[depth];
      with_size<Sizes...>(size, [&](auto bytes) { read_column<bytes(), Lane>(src, top, in_src, lanes); });
#pragma unroll
      for (int d = 0; d < depth; ++d)
        *reinterpret_cast<Unsigned<sizeof(Lane)>*>(first + row(d) * layout.pitch) = lanes[d];
    }
  });
}

/// Moves the bits of samples of a `Lane`'s size, and widens the values of those that have one of the `Narrower` sizes.
/// Rows of `to` must have room for `patch.columns` rounded up to a vector. `whole` is the walk over the patch's vectors
/// if the caller knows that it has no frame, and else has no columns.
///
/// All of a block's threads call this. The caller synchronises them afterwards.
template <class Lane, int... Narrower>
__device__ void load_patch(const TileSource& src, const Patch& patch, const Planes& to, const Walk& whole,
                           std::byte* memory = shared_memory()) {
  memory += to.offset;
  const Opening done = with_size<Narrower..., sizeof(Lane)>(
      bytes_of(src.type), [&](auto bytes) { return VectorLoader<bytes(), Lane>(src, patch, memory, to).load(whole); });
  if (whole.columns != 0) return;
#pragma unroll 1
  for (int part = 0; part < 2; ++part) {
    const bool sides = part == 0;
    load_samples<Lane, Narrower..., sizeof(Lane)>(src, patch, memory, to, sides ? 0 : done.columns.begin,
                                                  sides ? patch.columns : done.columns.end,
                                                  {sides ? done.columns : Gap{}, sides ? Gap{} : done.rows});
  }
}

}  // namespace tamis::detail::gpu
