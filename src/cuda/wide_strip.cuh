// A strip several samples wide, for images of a few megapixels, where instructions count as well as latency.
// Channels are a longer row with a tap stride. Away from the edge every load's offset is then a constant.
#pragma once

#include "cuda/strip.cuh"

namespace tamis::detail::gpu {

template <int Columns, int Channels>
class WideStrip {
 public:
  static constexpr int rows = strips::wide_rows;
  static constexpr int columns = Columns;
  static constexpr int tap_stride = Channels;

  /// As a `Strip`'s.
  explicit __device__ WideStrip(const Strips& strips)
      : strips_(strips),
        sample_(
            min(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * Columns, strips.width * Channels - Columns)),
        y_(min(static_cast<int>(blockIdx.y) * rows, strips.height - rows)) {}

  /// As a `Strip`'s.
  template <class T, class Value, int Side, class Use>
  __device__ void scan(Use use) const {
    constexpr int span = Columns + (Side - 1) * Channels;
    const BorderLine& along_x = strips_.along_x;
    const RowMap<rows + Side - 1> row_map(strips_, y_);
    const auto each_row = [&](auto sample_at) {
#pragma unroll
      for (int j = 0; j < rows + Side - 1; ++j) {
        const std::ptrdiff_t row = row_map.offset(j);
        Value line[span];
#pragma unroll
        for (int i = 0; i < span; ++i) line[i] = sample_at(row, j, i);
        use(j, line);
      }
    };

    const int first = along_x.origin * Channels + sample_;
    const unsigned filled_rows = row_map.filled();
    if (__all_sync(whole_warp, first >= 0 && first + span <= along_x.size * Channels && filled_rows == 0)) {
      const T* start = source_image<T>(strips_) + first;
      return each_row([&](std::ptrdiff_t row, int, int i) { return converted<Value>(__ldg(moved(start, row) + i)); });
    }
    each_row([&](std::ptrdiff_t row, int j, int i) {
      const int x = (sample_ + i) / Channels;
      const T* top = source_image<T>(strips_) + (along_x.index(x) * Channels + (sample_ + i) % Channels);
      const auto value = converted<Value>(__ldg(moved(top, row)));
      return (filled_rows >> j & 1) | (strips_.filled & along_x.outside(x)) ? static_cast<Value>(strips_.fill) : value;
    });
  }

  [[nodiscard]] __device__ auto outputs() const { return output_runs<Columns>(strips_, sample_, y_); }

  [[nodiscard]] __device__ Place place(int output) const {
    const int sample = sample_ + output % Columns;
    return {sample / Channels, y_ + output / Columns, blockIdx.z, sample % Channels};
  }

 private:
  const Strips& strips_;
  int sample_;
  int y_;
};

/// Calls `function.operator()<Shape, Side>(grid)` with the strip that suits a stencil which `strips::take`s.
template <class T, class Function>
void dispatch_strips(const Stencil& stencil, const Call& call, Function function) {
  const auto with = [&]<class Shape>() {
    const Grid grid = strips::grid(stencil, call, Shape::rows, Shape::columns);
    stencil.window.width == 3 ? function.template operator()<Shape, 3>(grid)
                              : function.template operator()<Shape, 5>(grid);
  };
  constexpr int columns = strips::wide_columns(sizeof(T));
  if (!strips::go_wide(stencil, call)) return with.template operator()<Strip<strips::rows>>();
  if constexpr (sizeof(T) == 1) {
    if (stencil.channels == 3) return with.template operator()<WideStrip<columns, 3>>();
  }
  with.template operator()<WideStrip<columns, 1>>();
}

/// Folds each output's window. `fold(result, value, i, j)` meets cell (i, j), in reading order.
template <class T, int Side, class Shape, class Value, class Fold>
__device__ void fold_windows(const Shape& strip, Value (&results)[Shape::rows * Shape::columns], Fold fold) {
  strip.template scan<T, Value, Side>([&](int row, const Value* line) {
#pragma unroll
    for (int output = 0; output < Shape::rows * Shape::columns; ++output) {
      const int j = row - output / Shape::columns;
#pragma unroll
      for (int i = 0; i < Side; ++i) {
        if (j >= 0 && j < Side)
          results[output] = fold(results[output], line[output % Shape::columns + i * Shape::tap_stride], i, j);
      }
    }
  });
}

/// Folds each row of a window with `along(result, value, i)`, and then those with `down(result, value, j)`.
template <class T, int Side, class Shape, class Value, class Along, class Down>
__device__ void fold_both_ways(const Shape& strip, Value (&results)[Shape::rows * Shape::columns], Along along,
                               Down down) {
  strip.template scan<T, Value, Side>([&](int row, const Value* line) {
#pragma unroll
    for (int column = 0; column < Shape::columns; ++column) {
      Value folded{};
#pragma unroll
      for (int i = 0; i < Side; ++i) folded = along(folded, line[column + i * Shape::tap_stride], i);
#pragma unroll
      for (int j = 0; j < Side; ++j) {
        const int output = (row - j) * Shape::columns + column;
        if (row >= j && row - j < Shape::rows) results[output] = down(results[output], folded, j);
      }
    }
  });
}

}  // namespace tamis::detail::gpu
