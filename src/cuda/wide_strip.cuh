// A strip several samples wide, for images of a few megapixels, where instructions count as well as latency.
// Channels are a longer row with a tap stride. Away from the edge, aligned rows are read a strip's width at a time.
// Other warps read samples, and map only those beside the windows' centres, which are inside the image.
#pragma once

#include "cuda/strip.cuh"

namespace tamis::detail::gpu {

template <int Side, int Columns, int Channels, int Rows = strips::rows>
class WideStrip {
 public:
  static constexpr int side = Side;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int tap_stride = Channels;
  /// For launch bounds. The path for the edge would take more registers, and leave too few loads in flight.
  static constexpr int resident_blocks = Side == 3 ? 4 : Channels == 1 ? 3 : 2;

  /// In a grid from `strips::wide_grid`. Threads beyond the end of a row repeat its last strip.
  explicit __device__ WideStrip(const Strips& strips)
      : strips_(strips),
        sample_(
            min(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * Columns, strips.width * Channels - Columns)),
        y_(min(static_cast<int>(blockIdx.y) * rows, strips.height - rows)) {
    wait_for_stream();
  }

  /// As a `NarrowStrip`'s.
  template <class T, class Value, class Use>
  __device__ void scan(Use use) const {
    constexpr int halo = Side / 2 * Channels;
    constexpr int span = Columns + 2 * halo;
    const BorderLine& along_x = strips_.along_x;
    const int first = along_x.origin * Channels + sample_ + halo;
    const T* centre = whole(source_image<T>(strips_) + first);
    const RowMap<rows + Side - 1> row_map(strips_, y_);
    const auto each_row = [&](auto read) {
#pragma unroll
      for (int j = 0; j < rows + Side - 1; ++j) {
        const std::ptrdiff_t row = row_map.index(j);
        Value line[span];
        read(line, whole(moved(centre, row * strips_.src_row_stride)), row, j);
        use(j, line);
      }
    };

    using Vector = std::conditional_t<Columns * sizeof(T) == 4, std::uint32_t, uint2>;
    constexpr int reach = round_up(halo, Columns);
    const unsigned filled_rows = row_map.filled();
    const bool aligned = (reinterpret_cast<std::uintptr_t>(centre) | strips_.src_row_stride) % sizeof(Vector) == 0;
    if (__all_sync(whole_warp, aligned && first >= reach && first + Columns + reach <= along_x.size * Channels &&
                                   filled_rows == 0)) {
      return each_row([&](Value* line, const T* middle, std::ptrdiff_t, int) {
        Vector vectors[1 + 2 * reach / Columns];
#pragma unroll
        for (int i = 0; i <= 2 * reach / Columns; ++i)
          vectors[i] = __ldca(reinterpret_cast<const Vector*>(middle - reach) + i);
#pragma unroll
        for (int i = 0; i < span; ++i)
          line[i] = sample_at<Value, T>(reinterpret_cast<const std::uint32_t*>(vectors), reach - halo + i);
      });
    }

    const auto is_beside = [](int i) { return i < halo || i >= halo + Columns; };
    const T* tops[span];
    int strides[span];  // Their being different makes each address one multiply-add, not a shared product and two adds.
    unsigned filled_columns = 0;
#pragma unroll
    for (int i = 0; i < span; ++i) {
      const int x = (sample_ + i) / Channels;
      const bool filled = is_beside(i) && strips_.filled && along_x.outside(x);
      tops[i] = whole(source_image<T>(strips_) + (along_x.index(x) * Channels + (sample_ + i) % Channels));
      strides[i] = filled ? 0 : strips_.src_row_stride;
      filled_columns |= (filled ? 1U : 0U) << i;
    }
    const auto fill = static_cast<Value>(strips_.fill);
    each_row([&](Value* line, const T* middle, std::ptrdiff_t row, int j) {
#pragma unroll
      for (int i = 0; i < span; ++i) {
        line[i] = converted<Value>(__ldca(is_beside(i) ? moved(tops[i], row * strides[i]) : middle + (i - halo)));
        if ((filled_columns >> i | filled_rows >> j) & 1) line[i] = fill;
      }
    });
  }

  static __device__ bool has_outputs() { return true; }
  [[nodiscard]] __device__ auto outputs() const { return output_runs<Columns>(strips_, sample_, y_); }

  static __device__ int output_count() { return rows * Columns; }
  [[nodiscard]] __device__ Place place(int output) const {
    const int sample = sample_ + output % Columns;
    return {sample / Channels, y_ + output / Columns, blockIdx.z, sample % Channels};
  }

 private:
  const Strips& strips_;
  int sample_;
  int y_;
};

/// Calls `function.operator()<Shape>(grid)` with the strip that suits a stencil which `strips::take`s.
template <class T, bool Separable = true, class Function>
void dispatch_strips(const Stencil& stencil, const Call& call, Function function) {
  const auto with_side = [&]<int Side>() {
    if (!strips::go_wide(stencil, call, Separable))
      return function.template operator()<NarrowStrip<Side>>(strips::narrow_grid(stencil, call));
    constexpr int columns = strips::wide_columns(sizeof(T));
    const Grid grid = strips::wide_grid(stencil, call);
    if constexpr (has_wide_rgb(type_of<T>, Side, Separable)) {
      if (stencil.channels == 3) return function.template operator()<WideStrip<Side, columns, 3>>(grid);
    }
    function.template operator()<WideStrip<Side, columns, 1>>(grid);
  };
  stencil.window.width == 3 ? with_side.template operator()<3>() : with_side.template operator()<5>();
}

/// Folds each output's window. `fold(result, value, i, j)` meets cell (i, j), in reading order.
template <class T, class Shape, class Value, class Fold>
__device__ void fold_windows(const Shape& strip, Value (&results)[Shape::rows * Shape::columns], Fold fold) {
  strip.template scan<T, Value>([&](int row, const Value* line) {
#pragma unroll
    for (int output = 0; output < Shape::rows * Shape::columns; ++output) {
      const int j = row - output / Shape::columns;
#pragma unroll
      for (int i = 0; i < Shape::side; ++i) {
        if (j >= 0 && j < Shape::side)
          results[output] = fold(results[output], line[output % Shape::columns + i * Shape::tap_stride], i, j);
      }
    }
  });
}

/// Folds each row of a window with `along(result, value, i)`, and then those with `down(result, value, j)`.
template <class T, class Shape, class Value, class Along, class Down>
__device__ void fold_both_ways(const Shape& strip, Value (&results)[Shape::rows * Shape::columns], Along along,
                               Down down) {
  strip.template scan<T, Value>([&](int row, const Value* line) {
#pragma unroll
    for (int column = 0; column < Shape::columns; ++column) {
      Value folded{};
#pragma unroll
      for (int i = 0; i < Shape::side; ++i) folded = along(folded, line[column + i * Shape::tap_stride], i);
#pragma unroll
      for (int j = 0; j < Shape::side; ++j) {
        const int output = (row - j) * Shape::columns + column;
        if (row >= j && row - j < Shape::rows) results[output] = down(results[output], folded, j);
      }
    }
  });
}

}  // namespace tamis::detail::gpu
