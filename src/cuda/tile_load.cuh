// The one place where tiled kernels read an image. It owns the border, alignment, bounds and channels.
//
// Inside the image, rows move as aligned 16-byte vectors that are shifted into place in registers, so an odd address
// costs what an even one does. The few columns at the image's sides move sample by sample.
#pragma once

#include "cuda/block.cuh"
#include "cuda/samples.cuh"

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

template <int Bytes>
class PatchLoader {
 public:
  /// Rows of `to` must have room for `patch.columns` rounded up to a vector.
  __device__ PatchLoader(const Source& src, const Patch& patch, std::byte* to, const Planes& layout)
      : src_(src), patch_(patch), image_(src.data + patch.item * src.batch_stride), to_(to), layout_(layout) {}

  __device__ void load() const {
    int first = 0;
    int last = 0;
    if (patch_.planes == src_.channels) {
      // An aligned vector may begin up to 15 bytes before the samples wanted, or end as many after. Only in the top and
      // bottom rows could that leave the view: rows that hold a whole vector are at least 16 bytes apart.
      const bool outer_rows = patch_.y <= 0 || patch_.y + patch_.rows >= src_.height;
      const int margin = outer_rows ? group - 1 : 0;
      const std::int64_t groups = ceil_div(patch_.columns, group);
      first = static_cast<int>(min(max(margin - patch_.x + group - 1, std::int64_t{0}) / group, groups));
      last = max(first, static_cast<int>(min(max(src_.width - margin - patch_.x, std::int64_t{0}) / group, groups)));
      if (patch_.planes == 1)
        load_vectors<1, 4>(first, last);
      else if (patch_.planes == 3)
        load_vectors<3, 2>(first, last);
      else
        load_vectors<4, 1>(first, last);
    }
    load_samples(min(first * group, patch_.columns), min(last * group, patch_.columns));
  }

 private:
  static constexpr int group = 16 / Bytes;  ///< The pixels that make a vector in each plane.

  /// The image's row for a row of the patch, or -1 for the constant border or past the patch's end.
  [[nodiscard]] __device__ int image_row(int row) const {
    return row < patch_.rows ? static_cast<int>(map_index(patch_.y + row, src_.height, src_.border)) : -1;
  }

  /// Groups [first, last) of every row, with the loads of `Depth` rows in flight at once.
  template <int Channels, int Depth>
  __device__ void load_vectors(int first, int last) const {
    constexpr int count = 4 * Channels;
    for_each_column(last - first, [&](int column, int first_row, int row_step) {
      column += first;
      const std::byte* top = image_ + (patch_.x + column * group) * (Bytes * Channels);
#pragma unroll 1
      for (int row = first_row; row < patch_.rows; row += Depth * row_step) {
        int y[Depth];
        unsigned skew[Depth];
        std::uint32_t words[Depth][count + 4];
#pragma unroll
        for (int d = 0; d < Depth; ++d) y[d] = image_row(row + d * row_step);
#pragma unroll
        for (int d = 0; d < Depth; ++d) {
          const std::byte* from = top + y[d] * src_.row_stride;
          skew[d] = reinterpret_cast<std::uintptr_t>(from) % 16;
#pragma unroll
          for (int v = 0; v <= Channels; ++v) {
            uint4 vector{src_.fill, src_.fill, src_.fill, src_.fill};
            if (y[d] >= 0 && (v < Channels || skew[d] != 0))
              vector = __ldg(reinterpret_cast<const uint4*>(from - skew[d]) + v);
            std::uint32_t* to = words[d] + 4 * v;
            to[0] = vector.x, to[1] = vector.y, to[2] = vector.z, to[3] = vector.w;
          }
        }
#pragma unroll
        for (int d = 0; d < Depth; ++d) {
          if (row + d * row_step >= patch_.rows) break;
          drop_bytes<count>(words[d], skew[d]);
          store_planes<Channels>(to_ + (row + d * row_step) * layout_.pitch + 16 * column, words[d]);
        }
      }
    });
  }

  template <int Channels>
  __device__ void store_planes(std::byte* to, const std::uint32_t* pixels) const {
#pragma unroll
    for (int plane = 0; plane < Channels; ++plane) {
      std::uint32_t words[4];
#pragma unroll
      for (int w = 0; w < 4; ++w) {
        words[w] = Channels == 1
                       ? pixels[w]
                       : gather_word<Bytes>(pixels, [&](int i) { return (w * 4 / Bytes + i) * Channels + plane; });
      }
      store_words<4>(to + plane * layout_.stride, words);
    }
  }

  /// The columns before `gap_begin` and from `gap_end` on.
  __device__ void load_samples(int gap_begin, int gap_end) const {
    using Sample = Unsigned<Bytes>;
    constexpr int depth = 4;
    for_each_column((patch_.columns - (gap_end - gap_begin)) * patch_.planes,
                    [&](int index, int first_row, int row_step) {
                      int column = small_quotient(index, patch_.planes);
                      const int plane = index - column * patch_.planes;
                      if (column >= gap_begin) column += gap_end - gap_begin;
                      const std::int64_t x = map_index(patch_.x + column, src_.width, src_.border);
                      const std::byte* top = image_ + (x * src_.channels + patch_.channel + plane) * Bytes;
                      std::byte* to = to_ + plane * layout_.stride + column * Bytes;
#pragma unroll 1
                      for (int row = first_row; row < patch_.rows; row += depth * row_step) {
                        int y[depth];
                        Sample samples[depth];
#pragma unroll
                        for (int d = 0; d < depth; ++d) y[d] = image_row(row + d * row_step);
#pragma unroll
                        for (int d = 0; d < depth; ++d) {
                          samples[d] = static_cast<Sample>(src_.fill);
                          if (x >= 0 && y[d] >= 0)
                            samples[d] = __ldg(reinterpret_cast<const Sample*>(top + y[d] * src_.row_stride));
                        }
#pragma unroll
                        for (int d = 0; d < depth; ++d) {
                          if (row + d * row_step < patch_.rows)
                            *reinterpret_cast<Sample*>(to + (row + d * row_step) * layout_.pitch) = samples[d];
                        }
                      }
                    });
  }

  const Source& src_;
  const Patch& patch_;
  const std::byte* image_;
  std::byte* to_;
  const Planes& layout_;
};

/// All of a block's threads call this. The caller synchronises them afterwards.
template <int Bytes>
__device__ void load_patch(const Source& src, const Patch& patch, const Planes& to,
                           std::byte* memory = shared_memory()) {
  PatchLoader<Bytes>(src, patch, memory + to.offset, to).load();
}

}  // namespace tamis::detail::gpu
