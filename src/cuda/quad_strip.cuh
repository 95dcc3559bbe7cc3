// A thread's strip for quad_strip.hpp. Kernels take it as they do a `VectorStrip` of four channels.
#pragma once

#include "cuda/quad_strip.hpp"
#include "cuda/vector_strip.cuh"

namespace tamis::detail::gpu {

/// It has the four samples of each column of the windows in turn.
template <class T, int Side>
using QuadLine = typename VectorStrip<T, Side, 4, sizeof(T)>::Line;

/// The columns of the windows, where a quad lies in one pixel or there is one channel. Of one channel, all but the
/// middle column have only the sample that is new.
template <class T, int Side>
class WholeTaps {
 public:
  using Line = QuadLine<T, Side>;
  using Loaded = Line;

  __device__ WholeTaps(const QuadStrips& frame, int sample) : frame_(frame) {
    const auto x = static_cast<int>(frame.pixel.of_index(sample));
#pragma unroll
    for (int i = 0; i < Side; ++i) {
      const int place = x + i + (frame.channels == 1 && i > middle ? 3 : 0);
      offsets_[i] = ((frame.along_x.index(place) - x) * frame.channels + sample) * sizeof(T);
      outside_ |= frame.along_x.outside(place) ? 1 << i : 0;
    }
  }

  __device__ void load(const std::byte* row, Line& line) const {
    load_words<words>(line.bits + middle * words, row + offsets_[middle]);
    const auto each_side = [&](auto load_one) {
#pragma unroll
      for (int i = 0; i < Side; ++i) {
        if (i != middle) load_one(line.bits + i * words, row + offsets_[i]);
      }
    };
    if (frame_.channels == 1)
      each_side([](std::uint32_t* to, const std::byte* from) { *to = *reinterpret_cast<const Key<T>*>(from); });
    else
      each_side([](std::uint32_t* to, const std::byte* from) { load_words<words>(to, from); });
  }

  [[nodiscard]] __device__ Line completed(Line line, bool row_is_outside) const {
    if (const unsigned filled = row_is_outside ? ~0U : outside_; frame_.filled && filled != 0) {
#pragma unroll
      for (int w = 0; w < Side * words; ++w) line.bits[w] = filled >> w / words & 1 ? frame_.fill_word : line.bits[w];
    }
    if (frame_.channels != 1) return line;
    const Line loaded = line;
#pragma unroll
    for (int w = 0; w < Side * words; ++w) {
      line.bits[w] = rearranged_word<sizeof(T)>(loaded.bits, w, [](int k) {
        const int cell = k / 4 + k % 4;  // Along the row.
        return cell < middle ? 4 * cell : cell < middle + 4 ? 3 * middle + cell : 4 * (cell - 3);
      });
    }
    return line;
  }

 private:
  static constexpr int words = sizeof(T);
  static constexpr int middle = Side / 2;
  const QuadStrips& frame_;
  std::uint32_t offsets_[Side];
  unsigned outside_ = 0;
};

/// The same where a quad may span two pixels. Its neighbours are then not aligned, and each sample has its own place.
template <class T, int Side>
class SplitTaps {
  static constexpr int words = sizeof(T);
  static constexpr int middle = Side / 2;
  static constexpr int neighbours = 4 * (Side - 1);

 public:
  using Line = QuadLine<T, Side>;
  struct Loaded {
    std::uint32_t own[words];
    std::uint32_t beside[neighbours];
  };

  __device__ SplitTaps(const QuadStrips& frame, int sample)
      : frame_(frame), own_(((frame.along_x.origin + middle) * frame.channels + sample) * sizeof(T)) {
#pragma unroll
    for (int n = 0; n < neighbours; ++n) {
      const auto x = static_cast<int>(frame.pixel.of_index(sample + n % 4));
      const int place = x + column_of(n / 4);
      offsets_[n] = ((frame.along_x.index(place) - x) * frame.channels + sample + n % 4) * sizeof(T);
      outside_ |= frame.along_x.outside(place) ? 1 << n : 0;
    }
  }

  __device__ void load(const std::byte* row, Loaded& loaded) const {
    load_words<words>(loaded.own, row + own_);
#pragma unroll
    for (int n = 0; n < neighbours; ++n) loaded.beside[n] = *reinterpret_cast<const Key<T>*>(row + offsets_[n]);
  }

  [[nodiscard]] __device__ Line completed(Loaded loaded, bool row_is_outside) const {
    if (const unsigned filled = row_is_outside ? ~0U : outside_; frame_.filled && filled != 0) {
#pragma unroll
      for (int n = 0; n < neighbours; ++n) loaded.beside[n] = filled >> n & 1 ? frame_.fill_word : loaded.beside[n];
      for (std::uint32_t& word : loaded.own) word = row_is_outside ? frame_.fill_word : word;
    }
    Line line;
#pragma unroll
    for (int w = 0; w < words; ++w) {
      line.bits[middle * words + w] = loaded.own[w];
#pragma unroll
      for (int i = 0; i < Side - 1; ++i) {
        line.bits[column_of(i) * words + w] =
            rearranged_word<sizeof(T)>(loaded.beside + 4 * i, w, [](int k) { return k * samples_per_word<T>; });
      }
    }
    return line;
  }

 private:
  static constexpr int column_of(int neighbour) { return neighbour < middle ? neighbour : neighbour + 1; }

  const QuadStrips& frame_;
  std::uint32_t own_;
  std::uint32_t offsets_[neighbours];
  unsigned outside_ = 0;
};

template <class T, int Side, bool Split>
class QuadStrip {
  using Like = VectorStrip<T, Side, 4, sizeof(T)>;
  using Taps = std::conditional_t<Split, SplitTaps<T, Side>, WholeTaps<T, Side>>;

 public:
  using Frame = QuadStrips;
  using Sample = T;
  using Line = QuadLine<T, Side>;
  static constexpr int side = Side;
  static constexpr int tap_stride = Like::tap_stride;
  static constexpr int words = Like::words;
  static constexpr int columns = Like::columns;
  static constexpr int halo = Like::halo;

  explicit __device__ QuadStrip(const QuadStrips& frame)
      : frame_(frame), index_(blockIdx.x * blockDim.x + threadIdx.x) {
    const std::uint32_t line = frame.across.of_index(index_);
    item_ = frame.down.of_index(line);
    sample_ = 4 * static_cast<int>(index_ - line * frame.across.divisor);
    y_ = static_cast<int>(line - item_ * frame.down.divisor) * frame.rows;
    wait_for_stream();
  }

  /// As that of a `VectorStrip`.
  template <class Step>
  __device__ void walk(Step step) const {
    constexpr int ahead = sizeof(T) == 1 && !Split ? 4 : 2;
    if (!has_outputs()) return;
    const Taps taps(frame_, sample_);
    const std::byte* image = frame_.src + item_ * frame_.src_batch_stride;
    const int lines = rows() + Side - 1;
    const auto load = [&](int j, typename Taps::Loaded& line) {
      taps.load(image + std::ptrdiff_t{frame_.along_y.index(y_ + j)} * frame_.src_row_stride, line);
    };
    typename Taps::Loaded ring[ahead];
#pragma unroll
    for (int d = 0; d < ahead; ++d) load(d, ring[d]);
    std::byte* to = frame_.dst + item_ * frame_.dst_batch_stride +
                    std::ptrdiff_t{y_ - (Side - 1)} * frame_.dst_row_stride + sample_ * sizeof(T);
#pragma unroll 1
    for (int first = 0; first < lines; first += ahead) {
#pragma unroll
      for (int d = 0; d < ahead; ++d, to += frame_.dst_row_stride) {
        const int j = first + d;
        if (j >= lines) return;
        std::uint32_t results[words];
        step(taps.completed(ring[d], frame_.along_y.outside(y_ + j)), results);
        if (j + ahead < lines) load(j + ahead, ring[d]);
        if (j >= Side - 1) store(to, results);
      }
    }
  }

  [[nodiscard]] __device__ bool has_outputs() const { return index_ < frame_.count; }
  [[nodiscard]] __device__ int output_count() const { return rows() * written(); }
  [[nodiscard]] __device__ Place place(int output) const {
    const int sample = sample_ + output % written();
    return {sample / frame_.channels, y_ + output / written(), item_, sample % frame_.channels};
  }

 private:
  [[nodiscard]] __device__ int rows() const { return min(frame_.rows, frame_.height - y_); }
  [[nodiscard]] __device__ int written() const { return !Split && frame_.written == 3 ? 3 : 4; }

  __device__ void store(std::byte* to, const std::uint32_t (&results)[words]) const {
    if (written() == 4) return store_words<words>(to, results);
    if constexpr (sizeof(T) == 1)
      *reinterpret_cast<std::uint16_t*>(to) = results[0];
    else
      store_words<words / 2>(to, results);
    reinterpret_cast<Key<T>*>(to)[2] = sizeof(T) == 1 ? results[0] >> 16 : results[words / 2];
  }

  const QuadStrips& frame_;
  std::uint32_t index_;
  std::uint32_t item_;
  int sample_;
  int y_;
};

/// As `dispatch_vectors`, for either kind of `Frame`.
template <class Frame, int Side, class... Others, class Function>
void dispatch_frame(const Stencil& stencil, const Call& call, Function function, bool is_light = false) {
  if constexpr (std::is_same_v<Frame, VectorStrips>) {
    dispatch_vectors<Side, Others...>(stencil, call, function, is_light);
  } else {
    dispatch_among<std::uint8_t, Others..., std::uint16_t>(with_bytes_as_u8(stencil).src.type, [&]<class T>() {
      if (QuadStrips::are_split(stencil))
        return function.template operator()<QuadStrip<T, Side, true>>(QuadStrips(stencil));
      function.template operator()<QuadStrip<T, Side, false>>(QuadStrips(stencil));
    });
  }
}

}  // namespace tamis::detail::gpu
