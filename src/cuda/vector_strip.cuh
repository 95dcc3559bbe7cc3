// A thread's strip for vector_strip.hpp's kernels. It owns the border and the bounds. Channels are a longer row with a
// tap stride.
#pragma once

#include <array>

#include "cuda/strip.cuh"
#include "cuda/vector_strip.hpp"

namespace tamis::detail::gpu {

/// It is `Words` wide in src, and writes `Result`s.
template <class T, int Side, int Channels, int Words = 4, class Result = T>
class VectorStrip {
 public:
  using Frame = VectorStrips;
  using Sample = T;
  static constexpr int side = Side;
  static constexpr int tap_stride = Channels;
  static constexpr int words = Words;
  static constexpr int columns = 4 * Words / sizeof(T);
  static constexpr int halo = Side / 2 * Channels;
  static constexpr int halo_words = ceil_div(halo * static_cast<int>(sizeof(T)), 4);

  /// One row of what the strip's windows cover.
  struct Line {
    std::uint32_t bits[Words + 2 * halo_words];

    /// The word that begins this many bytes after the strip does.
    [[nodiscard]] __device__ std::uint32_t word_at(int byte) const {
      const int at = byte + 4 * halo_words;
      if (at < 0) return bits[0] << -8 * at;
      return at % 4 == 0 ? bits[at / 4] : __funnelshift_r(bits[at / 4], bits[at / 4 + 1], 8 * (at % 4));
    }
    /// Where among the samples of `bits` cell `i` of the first output's window is.
    static constexpr int place(int i) { return halo_words * samples_per_word<T> - halo + i; }
    /// The bits of that sample.
    [[nodiscard]] __device__ std::uint32_t operator[](int i) const {
      const int byte = place(i) * sizeof(T);
      if constexpr (sizeof(T) == 4) return bits[byte / 4];
      return __byte_perm(bits[byte / 4], 0, sizeof(T) == 1 ? 0x4440 + byte % 4 : 0x4410 + 0x11 * (byte % 4));
    }
  };

  /// In the frame's grid. Whole blocks call this.
  explicit __device__ VectorStrip(const VectorStrips& frame)
      : frame_(frame),
        index_(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)),
        y_(static_cast<int>(blockIdx.y) * frame.rows),
        lines_(min(frame.rows, frame.height - y_) + Side - 1) {
    wait_for_stream();
    if (threadIdx.x < VectorStrips::slot_bytes / 4) shared_at<std::uint32_t>(8)[threadIdx.x] = frame.fill_word;
    list_rows();
#pragma unroll 1
    for (int end = 0; end < VectorStrips::end_strips; ++end) {
      const int index = end == 0 ? 0 : frame.across - VectorStrips::end_strips + end;
      if ((end == 0 || index > 0) && index - blockIdx.x * blockDim.x < blockDim.x && is_at_an_end(index)) gather(index);
    }
    __syncthreads();
  }

  /// Calls `step(line, results)` for each row that the outputs' windows cover. It gives the words of the outputs whose
  /// windows end there, of which the first `Side` - 1 rows have none.
  template <class Step>
  __device__ void walk(Step step) const {
    constexpr int ahead = VectorStrips::rows_in_flight;
    if (!has_outputs()) return;
    const bool gathered = is_at_an_end(index_);
    const auto offset = static_cast<std::uint32_t>(gathered ? slot(index_) : first_byte(index_));
    const Row* next_row = rows() + (gathered ? 1 : 0);
    const auto load = [&](Line& line) {
      const auto row = bits_as<Row>(*reinterpret_cast<const uint4*>(std::exchange(next_row, next_row + 2)));
      const std::byte* from = row.start + (offset & row.offset_mask);
      load_words<halo_words>(line.bits, from - 4 * halo_words);
      load_words<Words>(line.bits + halo_words, from);
      load_words<halo_words>(line.bits + halo_words + Words, from + 4 * Words);
    };

    Line ring[ahead];
#pragma unroll
    for (int d = 0; d < ahead; ++d) load(ring[d]);
    const int count = columns_in_dst();
    std::byte* to = frame_.dst + blockIdx.z * frame_.dst_batch_stride +
                    std::ptrdiff_t{y_ - (Side - 1)} * frame_.dst_row_stride + 4 * result_words * index_;
#pragma unroll 1
    for (int first = 0; first < lines_; first += ahead) {
#pragma unroll
      for (int d = 0; d < ahead; ++d, to += frame_.dst_row_stride) {
        std::uint32_t results[result_words];
        step(ring[d], results);
        load(ring[d]);
        if (first + d < Side - 1 || first + d >= lines_) continue;
        if (count == columns)
          store_words<result_words>(to, results);
        else
          store_part(to, count, {results[0], results[1], results[2 % result_words], results[3 % result_words]});
      }
    }
  }

  [[nodiscard]] __device__ bool has_outputs() const { return index_ < frame_.across; }
  [[nodiscard]] __device__ int output_count() const { return (lines_ - (Side - 1)) * columns_in_dst(); }
  [[nodiscard]] __device__ Place place(int output) const {
    const int sample = index_ * columns + output % columns_in_dst();
    return {sample / Channels, y_ + output / columns_in_dst(), blockIdx.z, sample % Channels};
  }

 private:
  static constexpr int result_words = columns * sizeof(Result) / 4;
  static constexpr int pixel_bytes = Channels * sizeof(T);

  [[nodiscard]] __device__ int columns_in_dst() const {
    return min(frame_.width * Channels - index_ * columns, columns);
  }
  [[nodiscard]] __device__ int first_byte(int index) const {
    return (frame_.along_x.origin + Side / 2) * pixel_bytes + 4 * Words * index;
  }
  [[nodiscard]] __device__ bool is_at_an_end(int index) const {
    const int first = first_byte(index);
    return first < 4 * halo_words || first > frame_.along_x.size * pixel_bytes - 4 * (Words + halo_words);
  }
  /// Shared memory holds a row of the constant border, the lines of the strips at the ends, and the list of rows.
  [[nodiscard]] __device__ int slot(int index) const {
    const int end = index == 0 ? 0 : index - (frame_.across - VectorStrips::end_strips);
    return 16 + VectorStrips::slot_bytes * (1 + end * lines_);
  }

  /// Where a line is: in the image or in shared memory, and at a strip's own offset or the same for all.
  struct alignas(16) Row {
    const std::byte* start;
    std::uint32_t offset_mask;
  };
  [[nodiscard]] __device__ Row* rows() const {
    return shared_at<Row>(VectorStrips::slot_bytes * (2 + VectorStrips::end_strips * lines_));
  }

  /// Each has two entries, of which the second is for the gathered strips. The last is repeated, for the loads ahead.
  __device__ void list_rows() const {
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < 2 * (lines_ + 2 * VectorStrips::rows_in_flight);
         i += static_cast<int>(blockDim.x)) {
      const int line = min(i / 2, lines_ - 1);
      const std::ptrdiff_t y = frame_.along_y.index(y_ + line);
      const std::byte* start = i % 2 == 0 ? source_image<std::byte>(frame_) + y * frame_.src_row_stride
                                          : shared_memory() + line * VectorStrips::slot_bytes;
      rows()[i] = frame_.filled && frame_.along_y.outside(y_ + line) ? Row{shared_memory() + 16, 0} : Row{start, ~0U};
    }
  }

  /// The block puts a strip's lines in shared memory, sample by sample, so that they can be read as any other's.
  __device__ void gather(int index) const {
    constexpr int samples = VectorStrips::slot_bytes / sizeof(T);
    constexpr int before = 8 / sizeof(T);
    constexpr int depth = 8;
    const int column = static_cast<int>(threadIdx.x % samples) - before;
    const int sample = index * columns + column + before * Channels;
    const int x = sample / Channels - before + Side / 2;
    const bool filled = frame_.filled && frame_.along_x.outside(x);
    const T* top = source_image<T>(frame_) + (frame_.along_x.index(x) * Channels + sample % Channels);
    T* to = shared_at<T>(slot(index)) + column;
    const int step = static_cast<int>(blockDim.x / samples);
#pragma unroll 1
    for (int row = static_cast<int>(threadIdx.x / samples); row < lines_; row += depth * step) {
      T values[depth];
#pragma unroll
      for (int d = 0; d < depth; ++d) {
        const std::ptrdiff_t y = frame_.along_y.index(y_ + min(row + d * step, lines_ - 1));
        values[d] = __ldca(moved(top, y * frame_.src_row_stride));
      }
#pragma unroll
      for (int d = 0; d < depth; ++d) {
        if (row + d * step < lines_)
          to[(row + d * step) * samples] = filled ? bits_as<T>(static_cast<Key<T>>(frame_.fill_word)) : values[d];
      }
    }
  }

  static __device__ __noinline__ void store_part(std::byte* to, int count, uint4 results) {
    const auto samples = bits_as<std::array<Key<Result>, 16 / sizeof(Result)>>(results);
#pragma unroll
    for (int i = 0; i < columns - 1; ++i) {
      if (i < count) reinterpret_cast<Key<Result>*>(to)[i] = samples[i];
    }
  }

  const VectorStrips& frame_;
  int index_;
  int y_;
  int lines_;
};

/// Calls `function.operator()<Shape>(frame)` for a stencil that `VectorStrips::take`. Bytes are u8, and larger samples
/// u16 or one of the `Others`.
template <int Side, class... Others, class Function>
void dispatch_vectors(const Stencil& stencil, const Call& call, Function function, bool is_light = false) {
  const VectorStrips frame(stencil, call, 16, is_light);
  if (stencil.channels == 3) return function.template operator()<VectorStrip<std::uint8_t, Side, 3>>(frame);
  dispatch_among<std::uint8_t, Others..., std::uint16_t>(with_bytes_as_u8(stencil).src.type, [&]<class T>() {
    function.template operator()<VectorStrip<T, Side, 1>>(frame);
  });
}

}  // namespace tamis::detail::gpu
