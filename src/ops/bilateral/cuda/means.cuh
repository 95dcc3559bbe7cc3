// A thread's block of a bilateral filter's outputs, which takes the window from a tile, row by row.
#pragma once

#include "cuda/float_tile.cuh"
#include "ops/bilateral/cuda/powers.cuh"
#include "tamis/gradient.hpp"

namespace tamis::detail::gpu {

/// The rows of a thread's block, which is four outputs wide.
template <class Value>
constexpr int rows_for(int joint_channels) {
  return joint_channels == 1 && sizeof(Value) == 4 ? 2 : 1;
}

inline __device__ float quotient(float a, float b) { return __fdividef(a, b); }
inline __device__ double quotient(double a, double b) { return a / b; }

/// The outputs from (x, y) of the tile on, for `Joint` planes from `first` on.
template <class Value, int Joint, Norm Distance>
class BlockOfMeans {
 public:
  static constexpr int rows = rows_for<Value>(Joint);

  __device__ BlockOfMeans(const Tiling& tiling, int x, int y, int first)
      : tiling_(tiling), x_(x), y_(y), first_(first) {
    for_each_output([&](int n) { totals_[n] = 1; });
    for_each_plane([&](int c) {
      const Value* middle =
          cell_of<Value>(tiling.in, x + tiling.window_width / 2, y + tiling.window_height / 2, first + c);
      for_each_output([&](int n) {
        centres_[c][n] = middle[n / 4 * (tiling.in.pitch / static_cast<int>(sizeof(Value))) + n % 4];
        sums_[c][n] = centres_[c][n] * 0;
      });
    });
  }

  /// Row `j` of the window, four cells at a time.
  __device__ void add_row(int j, const Value* nearness, Value falloff) {
    Value samples[Joint][rows][8];
    const auto load = [&](int half, int i) {
      for_each_plane([&](int c) {
#pragma unroll
        for (int row = 0; row < rows; ++row)
          load_row<4>(samples[c][row] + 4 * half, cell_of<Value>(tiling_.in, x_ + i, y_ + j + row, first_ + c));
      });
    };
    // The halves of `samples` take turns to be the left one, so that nothing is moved.
    const auto add_four = [&](int left, int i) {
      load(1 - left, i + 4);
      Value four[4];
      load_row<4>(four, nearness + i);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (four[k] > 0) continue;
        for_each_output([&](int n) {
          add(n, four[k], falloff, [&](int c) { return samples[c][n / 4][(4 * left + k + n % 4) % 8]; });
        });
      }
    };
    load(0, 0);
#pragma unroll 1
    for (int i = 0; i < tiling_.window_width; i += 8) {
      add_four(0, i);
      if (i + 4 < tiling_.window_width) add_four(1, i + 4);
    }
  }

  __device__ void store(const Patch& outputs) const {
    for_each_plane([&](int c) {
      Value results[4 * rows];
      for_each_output([&](int n) { results[n] = centres_[c][n] + quotient(sums_[c][n], totals_[n]); });
      store_block<rows>(results, tiling_.dst, tiling_.rounding, outputs, x_, y_, outputs.channel + first_ + c);
    });
  }

 private:
  template <class Visit>
  static __device__ void for_each_output(Visit visit) {
#pragma unroll
    for (int n = 0; n < 4 * rows; ++n) visit(n);
  }
  template <class Visit>
  static __device__ void for_each_plane(Visit visit) {
#pragma unroll
    for (int c = 0; c < Joint; ++c) visit(c);
  }

  template <class SampleOf>
  __device__ void add(int n, Value nearness, Value falloff, SampleOf sample_of) {
    Value differences[Joint];
    Value distance = 0;
    for_each_plane([&](int c) {
      differences[c] = sample_of(c) - centres_[c][n];
      const Value part = Distance == Norm::l1 ? abs(differences[c]) : differences[c] * differences[c];
      distance = c == 0 ? part : distance + part;
    });
    const Value weight = power_of_two(nearness - falloff * (Distance == Norm::l1 ? distance * distance : distance));
    for_each_plane([&](int c) { sums_[c][n] += weight * differences[c]; });
    totals_[n] += weight;
  }

  const Tiling& tiling_;
  int x_;
  int y_;
  int first_;
  Value centres_[Joint][4 * rows];
  Value sums_[Joint][4 * rows];
  Value totals_[4 * rows];
};

inline constexpr int any_planes = 0;
/// The planes whose sums fit a thread's registers.
template <class Value>
inline constexpr int most_joint_planes = 64 / sizeof(Value);

/// The same for all of the tile's planes, however many. Their samples are read twice: for the weights, and for the
/// sums.
template <class Value, Norm Distance>
class BlockOfMeans<Value, any_planes, Distance> {
 public:
  __device__ BlockOfMeans(const Tiling& tiling, int x, int y, int /*first*/) : tiling_(tiling), x_(x), y_(y) {}

  __device__ void add_row(int j, const Value* nearness, Value falloff) {
#pragma unroll 1
    for (int i = 0; i < tiling_.window_width; i += 4) {
      Value four[4];
      load_row<4>(four, nearness + i);
      Value weights[4][4] = {};  // For each cell and output. They start as the distances.
#pragma unroll 1
      for (int c = 0; c < tiling_.planes; ++c) {
        for_each_difference(c, i, j, four, [&](int k, int n, Value difference) {
          weights[k][n] += Distance == Norm::l1 ? abs(difference) : difference * difference;
        });
      }
      for_each_pair(four, [&](int k, int n) {
        Value& weight = weights[k][n];
        totals_[n] += weight = power_of_two(four[k] - falloff * (Distance == Norm::l1 ? weight * weight : weight));
      });
#pragma unroll
      for (int c = 0; c < most_joint_planes<Value>; ++c) {
        if (c == tiling_.planes) break;
        for_each_difference(c, i, j, four,
                            [&](int k, int n, Value difference) { sums_[c][n] += weights[k][n] * difference; });
      }
    }
  }

  /// The sums move up for each plane, so that there is one copy of the store's code.
  __device__ void store(const Patch& outputs) {
#pragma unroll 1
    for (int c = 0; c < tiling_.planes; ++c) {
      Value results[4];
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        results[n] = centres(c)[n] + quotient(centres(c)[n] * 0 + sums_[0][n], totals_[n]);
#pragma unroll
        for (int later = 1; later < most_joint_planes<Value>; ++later) sums_[later - 1][n] = sums_[later][n];
      }
      store_block<1>(results, tiling_.dst, tiling_.rounding, outputs, x_, y_, outputs.channel + c);
    }
  }

 private:
  [[nodiscard]] __device__ const Value* centres(int c) const {
    return cell_of<Value>(tiling_.in, x_ + tiling_.window_width / 2, y_ + tiling_.window_height / 2, c);
  }

  /// Each of four cells that counts, with each output.
  template <class Visit>
  static __device__ void for_each_pair(const Value (&nearness)[4], Visit visit) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (nearness[k] > 0) continue;
#pragma unroll
      for (int n = 0; n < 4; ++n) visit(k, n);
    }
  }

  template <class Visit>
  __device__ void for_each_difference(int c, int i, int j, const Value (&nearness)[4], Visit visit) const {
    Value samples[8];
    load_row<8>(samples, cell_of<Value>(tiling_.in, x_ + i, y_ + j, c));
    const Value own[] = {centres(c)[0], centres(c)[1], centres(c)[2], centres(c)[3]};
    for_each_pair(nearness, [&](int k, int n) { visit(k, n, samples[k + n] - own[n]); });
  }

  const Tiling& tiling_;
  int x_;
  int y_;
  Value sums_[most_joint_planes<Value>][4] = {};
  Value totals_[4] = {1, 1, 1, 1};
};

}  // namespace tamis::detail::gpu
