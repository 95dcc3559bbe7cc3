// A thread's strip: some rows of one channel of one column. It owns the border and the bounds for strip.hpp's kernels.
#pragma once

#include "cuda/block.cuh"
#include "cuda/early_start.cuh"
#include "cuda/quantiser.cuh"
#include "cuda/samples.cuh"
#include "cuda/strip.hpp"

namespace tamis::detail::gpu {

/// What a register holds a sample as.
template <class T>
using Widened = std::conditional_t<FloatSample<T>, float, int>;

template <class T>
__device__ const T* moved(const T* pointer, std::ptrdiff_t bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(pointer) + bytes);
}

/// Keeps the compiler from taking a pointer apart, to add its pieces up again for every load.
template <class T>
__device__ T* whole(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

/// This block's image of the batch.
template <class T>
__device__ const T* source_image(const Strips& strips) {
  return reinterpret_cast<const T*>(strips.src + blockIdx.z * strips.src_batch_stride);
}

/// For a `Quantiser`: a run in each row of dst from `y` on.
template <int Run>
__device__ auto output_runs(const Strips& strips, int sample, int y) {
  const std::ptrdiff_t stride = strips.dst_row_stride;
  std::byte* top = strips.dst + blockIdx.z * strips.dst_batch_stride + y * stride;
  return runs_at<Run>([=](int row) { return top + row * stride; }, [=](int) { return sample; });
}

/// Where in src the `Height` rows from `y` on are. Each lane of a warp works out one.
template <int Height>
class RowMap {
 public:
  __device__ RowMap(const Strips& strips, int y) : strips_(strips), mine_(y + static_cast<int>(threadIdx.x % 32)) {}

  [[nodiscard]] __device__ int index(int row) const {
    return __shfl_sync(whole_warp, strips_.along_y.index(mine_), row);
  }
  /// A bit for each row that is all constant border.
  [[nodiscard]] __device__ unsigned filled() const {
    return __ballot_sync(whole_warp, strips_.filled && strips_.along_y.outside(mine_)) & ((1U << Height) - 1);
  }

 private:
  const Strips& strips_;
  int mine_;
};

template <int Rows>
class Strip {
 public:
  static constexpr int rows = Rows;
  static constexpr int columns = 1;

  /// `y` is the same throughout a warp.
  __device__ Strip(const Strips& strips, int x, int y, int channel)
      : strips_(strips), x_(x), y_(y), channel_(channel) {}

  /// Reads columns that are `spacing` apart, from the first cell of the first output's window on. Whole warps call
  /// this.
  template <class T, class Value, int Height, int Width>
  __device__ void load(Value (&values)[Height][Width], int spacing = 1) const {
    const BorderLine& along_x = strips_.along_x;
    const RowMap<Height> row_map(strips_, y_);
    const T* tops[Width];
#pragma unroll
    for (int i = 0; i < Width; ++i)
      tops[i] = whole(source_image<T>(strips_) + (along_x.index(x_ + i * spacing) * strips_.channels + channel_));
#pragma unroll
    for (int j = 0; j < Height; ++j) {
      const std::ptrdiff_t row = std::ptrdiff_t{row_map.index(j)} * strips_.src_row_stride;
#pragma unroll
      for (int i = 0; i < Width; ++i) values[j][i] = converted<Value>(__ldca(moved(tops[i], row)));
    }

    if (!strips_.filled) return;
    const unsigned filled_rows = row_map.filled();
    if (filled_rows == 0 && !along_x.outside(x_) && !along_x.outside(x_ + (Width - 1) * spacing)) return;
#pragma unroll
    for (int cell = 0; cell < Height * Width; ++cell) {
      if (filled_rows >> cell / Width & 1 || along_x.outside(x_ + cell % Width * spacing))
        values[cell / Width][cell % Width] = static_cast<Value>(strips_.fill);
    }
  }

  [[nodiscard]] __device__ bool is_in_dst() const { return x_ < strips_.width; }
  [[nodiscard]] __device__ auto outputs() const {
    return output_runs<1>(strips_, x_ * strips_.channels + channel_, y_);
  }
  static __device__ int output_count() { return Rows; }
  [[nodiscard]] __device__ Place place(int output) const { return {x_, y_ + output, blockIdx.z, channel_}; }

 private:
  const Strips& strips_;
  int x_;
  int y_;
  int channel_;
};

/// A thread's strip in a grid from `strips::narrow_grid`. It reads one column, and its neighbours in the warp lend it
/// the rest of its windows. The last strips of a column overlap: to write values twice costs less than to test each
/// row.
template <int Side>
class NarrowStrip : public Strip<strips::rows> {
 public:
  static constexpr int side = Side;
  static constexpr int tap_stride = 1;
  static constexpr int resident_blocks = 3;

  explicit __device__ NarrowStrip(const Strips& frame)
      : NarrowStrip(frame, static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / 32) {}

  /// Calls `use(row, line)` for each row that the outputs' windows cover.
  template <class T, class Value, class Use>
  __device__ void scan(Use use) const {
    Value mine[rows + Side - 1][1];
    load<T>(mine);
#pragma unroll
    for (int row = 0; row < rows + Side - 1; ++row) {
      Value line[Side] = {mine[row][0]};
#pragma unroll
      for (int i = 1; i < Side; ++i) line[i] = __shfl_down_sync(whole_warp, line[0], i);
      use(row, line);
    }
  }

  [[nodiscard]] __device__ bool has_outputs() const { return lane() < strips::narrow_width(Side) && is_in_dst(); }

 private:
  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }

  __device__ NarrowStrip(const Strips& frame, int warp)
      : NarrowStrip(frame, warp, small_quotient(warp, frame.written)) {}
  __device__ NarrowStrip(const Strips& frame, int warp, int across)
      : Strip(frame, across * strips::narrow_width(Side) + lane(),
              min(static_cast<int>(blockIdx.y) * rows, frame.height - rows), warp - across * frame.written) {
    wait_for_stream();
  }
};

/// Writes a strip's outputs, saturated.
template <class T, class Shape>
__device__ void store_strip(const Shape& strip, Widened<T> (&values)[Shape::rows * Shape::columns]) {
  Quantiser{type_of<T>}.store(values, strip.outputs());
}

}  // namespace tamis::detail::gpu
