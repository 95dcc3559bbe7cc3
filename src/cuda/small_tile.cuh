// The tile for small images; see strip.hpp. Shared memory holds it column by column, so that one read gives a thread
// four rows.
//
// A kernel calls `load`, with a function that gives a word for each cell of the window, such as its weight. It then
// synchronises and calls one of the folds, which gives each thread that `has_outputs` its four. The function that it
// passes there, `fold(result, value, cell)`, takes one more value into a result.
#pragma once

#include "cuda/strip.cuh"

namespace tamis::detail::gpu {

template <class Value>
class SmallTile {
 public:
  static constexpr int rows = 4;

  explicit __device__ SmallTile(const Strips& strips) : strips_(strips) {
    const int across = small_quotient(static_cast<int>(blockIdx.x), strips.written);
    channel_ = static_cast<int>(blockIdx.x) - across * strips.written;
    x_ = across * small_tiles::width;
    y_ = min(static_cast<int>(blockIdx.y) * small_tiles::height, strips.height - small_tiles::height);
    wait_for_stream();
  }

  static __device__ int lane() { return static_cast<int>(threadIdx.x % 32); }
  static __device__ int warp() { return static_cast<int>(2 * threadIdx.y + threadIdx.x / 32); }
  static __device__ int warps() { return static_cast<int>(2 * blockDim.y); }

  /// Loads the tile, and `cell_at(column, row)` for `columns` columns of cells. Rows run to `small_tiles::max_side`.
  template <class T, class CellAt>
  __device__ void load(int columns, CellAt cell_at) const {
    const int column = static_cast<int>(threadIdx.x);
    const int top = static_cast<int>(threadIdx.y) * small_tiles::strip_rows;
    // The first cells are on their way while the samples load.
    const Value first = warp() < columns ? cell_at(warp(), lane()) : Value{};
    Value values[small_tiles::strip_rows][1];
    Strip<small_tiles::strip_rows>(strips_, x_ + column, y_ + top, channel_).template load<T>(values);
    memory().cells[warp()][lane()] = first;
#pragma unroll 1
    for (int i = warp() + warps(); i < columns; i += warps()) memory().cells[i][lane()] = cell_at(i, lane());
#pragma unroll
    for (int j = 0; j < small_tiles::strip_rows; j += rows)
      memory().in[column][(top + j) / rows] = {{values[j][0], values[j + 1][0], values[j + 2][0], values[j + 3][0]}};
  }

  [[nodiscard]] __device__ bool has_outputs() const {
    return warp() < small_tiles::height / rows && strip().is_in_dst();
  }
  [[nodiscard]] __device__ Strip<rows> strip() const { return {strips_, x_ + lane(), y_ + rows * warp(), channel_}; }

  /// Over the whole window.
  template <class Fold>
  __device__ void fold(Value (&results)[rows], Value start, Fold fold) const {
    for (Value& result : results) result = start;
    if (!has_outputs()) return;
#pragma unroll 1
    for (int i = 0; i < strips_.window_width; ++i)
      fold_down(results, memory().in[lane() + i] + warp(), memory().cells[i], fold);
  }

  /// Along the rows with the cells of column 1, and then down with those of column 0.
  template <class Along, class Down>
  __device__ void fold_both_ways(Value (&results)[rows], Value start, Along along, Down down) const {
    Four between{{start, start, start, start}};
#pragma unroll 2
    for (int first = 0; first < strips_.window_width; first += rows) {
      const Four cells = *reinterpret_cast<const Four*>(memory().cells[1] + first);
#pragma unroll
      for (int k = 0; k < rows; ++k) {
        const Four next = memory().in[lane() + first + k][warp()];
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          if (first + k < strips_.window_width) between.at[j] = along(between.at[j], next.at[j], cells.at[k]);
        }
      }
    }
    __shared__ Four columns[small_tiles::width][pitch];
    columns[lane()][warp()] = between;
    __syncthreads();
    for (Value& result : results) result = start;
    if (has_outputs()) fold_down(results, columns[lane()] + warp(), memory().cells[0], down);
  }

 private:
  struct alignas(16) Four {
    Value at[rows];
  };
  /// Odd, so that a warp's columns are in different banks.
  static constexpr int pitch = (small_tiles::height + small_tiles::max_side) / rows | 1;

  struct Memory {
    Four in[small_tiles::width + small_tiles::max_side][pitch];
    Value cells[small_tiles::max_side][small_tiles::max_side];
  };

  static __device__ Memory& memory() {
    __shared__ Memory shared;
    return shared;
  }

  template <class Fold>
  __device__ void fold_down(Value (&results)[rows], const Four* column, const Value* cells, Fold fold) const {
    Four upper = *column;
#pragma unroll 2
    for (int left = strips_.window_height; left > 0; left -= rows, cells += rows) {
      const Four lower = *++column;
      const Four four = *reinterpret_cast<const Four*>(cells);
#pragma unroll
      for (int k = 0; k < rows; ++k) {
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          if (k < left) results[j] = fold(results[j], (j + k < rows ? upper : lower).at[(j + k) % rows], four.at[k]);
        }
      }
      upper = lower;
    }
  }

  const Strips& strips_;
  int x_;
  int y_;
  int channel_;
};

}  // namespace tamis::detail::gpu
