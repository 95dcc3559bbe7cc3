// A thread's strip: some rows of one channel of one column. It owns the border and the bounds for strip.hpp's kernels.
#pragma once

#include "cuda/block.cuh"
#include "cuda/finish.cuh"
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

/// This block's image of the batch.
template <class T>
__device__ const T* source_image(const Strips& strips) {
  return reinterpret_cast<const T*>(strips.src + blockIdx.z * strips.src_batch_stride);
}

/// For a `Finisher`: a run in each row of dst from `y` on.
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

  [[nodiscard]] __device__ std::ptrdiff_t offset(int row) const {
    return std::ptrdiff_t{__shfl_sync(whole_warp, strips_.along_y.index(mine_), row)} * strips_.src_row_stride;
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
  static constexpr int tap_stride = 1;

  /// This thread's strip in a grid from `strips::grid`. The last strips of a column overlap, and threads beyond a row
  /// repeat its last strip; those write the same values twice, which costs less than to tell them apart.
  explicit __device__ Strip(const Strips& strips) : strips_(strips) {
    const int sample = min(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x), strips.width * strips.written - 1);
    x_ = small_quotient(sample, strips.written);
    y_ = min(static_cast<int>(blockIdx.y) * Rows, strips.height - Rows);
    channel_ = sample - x_ * strips.written;
  }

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
      tops[i] = source_image<T>(strips_) + (along_x.index(x_ + i * spacing) * strips_.channels + channel_);
#pragma unroll
    for (int j = 0; j < Height; ++j) {
      const std::ptrdiff_t row = row_map.offset(j);
#pragma unroll
      for (int i = 0; i < Width; ++i) values[j][i] = converted<Value>(__ldg(moved(tops[i], row)));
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

  /// Calls `use(row, line)` for each row that the outputs' square windows cover.
  template <class T, class Value, int Side, class Use>
  __device__ void scan(Use use) const {
    Value lines[Rows + Side - 1][Side];
    load<T>(lines);
#pragma unroll
    for (int row = 0; row < Rows + Side - 1; ++row) use(row, lines[row]);
  }

  [[nodiscard]] __device__ auto outputs() const {
    return output_runs<1>(strips_, x_ * strips_.channels + channel_, y_);
  }
  [[nodiscard]] __device__ Place place(int output) const { return {x_, y_ + output, blockIdx.z, channel_}; }

 private:
  const Strips& strips_;
  int x_;
  int y_;
  int channel_;
};

/// Writes a strip's outputs, saturated.
template <class T, class Shape>
__device__ void store_strip(const Shape& strip, Widened<T> (&values)[Shape::rows * Shape::columns]) {
  Finisher{type_of<T>}.store(values, strip.outputs());
}

}  // namespace tamis::detail::gpu
