// Sliding sums and extrema over a rectangle, at a cost that hardly depends on its size.
//
// A thread takes one word of samples down 16 outputs. Their windows share a middle, so each output is a suffix of the
// rows above it, that middle, and a prefix of the rows below (van Herk; Gil and Werman). Nothing is ever subtracted, so
// a NaN or an outlier stays in its own windows. A long middle is read from totals of 16 rows. The results are written
// transposed, so the same code then runs along the rows. Limited by shared memory.
//
// An `Op` has: `In`, its sample type; `Value`, a word of them unpacked; `unpack(word)`; static `fold(a, b[, c])`;
// `store(values, row, pitch, column, twist)`, which writes lane i of 16 values along row i; `out_bytes`, their size if
// it is known, else 0; and `finish(tile, tiling)`, which may alter the output tile. Neighbouring threads write rows 2
// or 4 apart, which share banks, so those with a `twist` of 1 write their lanes in another order if they can.
#pragma once

#include "cuda/passes.hpp"
#include "cuda/tile.cuh"

namespace tamis::detail::gpu {

inline constexpr int slide_outputs = 16;
/// From this length on, a window's middle comes from totals.
inline constexpr int long_slide = 64;

/// A column of words in shared memory.
template <class Op>
struct SlideColumn {
  using Value = typename Op::Value;
  const Op& op;
  const std::byte* top;
  int pitch;

  __device__ Value operator[](int row) const {
    return op.unpack(*reinterpret_cast<const std::uint32_t*>(top + row * pitch));
  }

  /// `value` folded with rows [begin, end).
  [[nodiscard]] __device__ Value fold(Value value, int begin, int end) const {
#pragma unroll 2
    for (; begin + 1 < end; begin += 2) value = Op::fold(value, (*this)[begin], (*this)[begin + 1]);
    return begin < end ? Op::fold(value, (*this)[begin]) : value;
  }

  /// `Count` outputs, no more than `length`, given the fold of the rows [Count - 1, length) that they share.
  template <int Count>
  __device__ void around(Value middle, int length, Value* out) const {
    out[Count - 1] = middle;
#pragma unroll
    for (int i = Count - 2; i >= 0; --i) out[i] = Op::fold(out[i + 1], (*this)[i]);
    const SlideColumn below{op, top + length * pitch, pitch};
    Value prefix = below[0];
#pragma unroll
    for (int i = 1; i < Count; i += 2) {
      out[i] = Op::fold(out[i], prefix);
      if (i + 1 == Count) break;
      const Value next = below[i];
      out[i + 1] = Op::fold(out[i + 1], prefix, next);
      prefix = Op::fold(prefix, next, below[i + 1]);
    }
  }

  template <int Count>
  __device__ void in_groups(int length, Value (&out)[slide_outputs]) const {
#pragma unroll
    for (int first = 0; first < slide_outputs; first += Count) {
      const SlideColumn group{op, top + first * pitch, pitch};
      group.template around<Count>(group.fold(group[Count - 1], Count, length), length, out + first);
    }
  }

  template <int Length>
  __device__ void directly(Value (&out)[slide_outputs]) const {
    Value rows[slide_outputs + Length - 1];
#pragma unroll
    for (int i = 0; i < slide_outputs + Length - 1; ++i) rows[i] = (*this)[i];
#pragma unroll
    for (int i = 0; i < slide_outputs; ++i) {
      out[i] = Length >= 3 ? Op::fold(rows[i], rows[i + Length / 3], rows[i + Length / 3 * 2]) : rows[i];
      if constexpr (Length == 2) out[i] = Op::fold(out[i], rows[i + Length - 1]);
      if constexpr (Length == 5) out[i] = Op::fold(out[i], rows[i + 3], rows[i + 4]);
    }
  }
};

/// Slides a window of `length` rows down the first `columns` of the plane `in`, for `outputs` rows.
template <class Op>
__device__ void slide(const Op& op, const Planes& in, int columns, int outputs, int length, const Planes& totals,
                      const Planes& out) {
  using Value = typename Op::Value;
  constexpr int lanes = 4 / sizeof(typename Op::In);
  const int words = ceil_div(columns, lanes);
  const int groups = ceil_div(outputs, slide_outputs);
  const auto column_at = [&](int word, int group) {
    return SlideColumn<Op>{op, my_plane(in) + group * slide_outputs * in.pitch + 4 * word, in.pitch};
  };
  const auto total_at = [&](int word, int group) -> Value& {
    return reinterpret_cast<Value*>(my_plane(totals) + group * totals.pitch)[word];
  };

  const int whole_groups = length / slide_outputs;
  if (length >= long_slide) {
    for_each_task(words, groups + whole_groups - 2, [&](int word, int group) {
      const SlideColumn<Op> column = column_at(word, group + 1);
      Value total = Op::fold(column[0], column[1]);
#pragma unroll
      for (int i = 2; i < slide_outputs; i += 2) total = Op::fold(total, column[i], column[i + 1]);
      total_at(word, group + 1) = total;
    });
    __syncthreads();
  }

  for_each_task(words, groups, [&](int word, int group) {
    const SlideColumn<Op> column = column_at(word, group);
    Value values[slide_outputs];
    if (length >= slide_outputs) {
      Value middle = column[slide_outputs - 1];
      const int summed = length >= long_slide ? whole_groups : 1;
#pragma unroll 2
      for (int i = 1; i < summed; ++i) middle = Op::fold(middle, total_at(word, group + i));
      column.template around<slide_outputs>(column.fold(middle, summed * slide_outputs, length), length, values);
    } else if (length >= 8) {
      column.template in_groups<8>(length, values);
    } else if (length >= 6 || length == 4) {
      column.template in_groups<4>(length, values);
    } else if (length == 5) {
      column.template directly<5>(values);
    } else if (length == 3) {
      column.template directly<3>(values);
    } else if (length == 2) {
      column.template directly<2>(values);
    } else {
      column.template directly<1>(values);
    }
    op.store(values, my_plane(out) + word * lanes * out.pitch, out.pitch, group * slide_outputs, word * lanes / 8 % 2);
  });
}

struct SlideLayout {
  Planes between;
  Planes first_totals;
  Planes second_totals;
};

/// Both passes on one tile.
template <class First, class Second>
__global__ __launch_bounds__(max_tile_threads, 2) void slide_twice(const __grid_constant__ Tiling tiling,
                                                                   const __grid_constant__ SlideLayout layout,
                                                                   const __grid_constant__ First first,
                                                                   const __grid_constant__ Second second) {
  if (tiling.gate.closed()) return;
  const Tile tile(tiling);
  tile.load<sizeof(typename First::In)>();
  slide(first, tiling.in, tile.inputs().columns, tile.height(), tiling.window_height, layout.first_totals,
        layout.between);
  __syncthreads();
  slide(second, layout.between, tile.height(), tile.width(), tiling.window_width, layout.second_totals, tiling.out);
  second.finish(tile, tiling);
  tile.store<Second::out_bytes>();
}

/// One pass, for windows whose halo would outweigh a tile.
template <class Op>
__global__ __launch_bounds__(max_tile_threads, sizeof(typename Op::Value) > 8 ? 1 : 2) void slide_once(
    const __grid_constant__ Tiling tiling, Planes totals, const __grid_constant__ Op op) {
  if (tiling.gate.closed()) return;
  const Tile tile(tiling);
  tile.load<sizeof(typename Op::In)>();
  slide(op, tiling.in, tile.width(), tile.height(), tiling.window_height, totals, tiling.out);
  op.finish(tile, tiling);
  tile.store<Op::out_bytes>();
}

template <class Op>
Planes take_totals(Tiling& tiling, int columns, int outputs, int length, std::optional<int> offset = {}) {
  if (length < long_slide) return {tiling.shared_bytes};
  const int words = ceil_div(columns * static_cast<int>(sizeof(typename Op::In)), 4);
  return tiling.take(words * static_cast<int>(sizeof(typename Op::Value)), (outputs + length) / slide_outputs, offset);
}

/// A filter that runs `First` and `Second` on each tile.
template <class First, class Second>
class FusedSlide {
 public:
  FusedSlide(const Stencil& stencil, const Call& call, TileShape shape) {
    tiling_ = plan_tiles(stencil, call.card(), shape, [&](Tiling& t) {
      const int columns = round_up(t.width + t.window_width - 1, 4);
      t.in = t.take(columns * sizeof(typename First::In), t.height + t.window_height - 1);
      t.out = t.take_out(t.in.offset);
      layout_.between = t.take(t.height * sizeof(typename Second::In), columns);
      t.spare_at(layout_.between.offset);
      const int totals = t.shared_bytes;
      layout_.first_totals = take_totals<First>(t, columns, t.height, t.window_height, totals);
      layout_.second_totals = take_totals<Second>(t, t.height, t.width, t.window_width, totals);
    });
  }

  [[nodiscard]] bool fits() const { return tiling_.has_value(); }

  void run(const Call& call, const First& first, const Second& second, Gate gate = {}) {
    tiling_->gate = gate;
    launch_tiles(call, slide_twice<First, Second>, *tiling_, layout_, first, second);
  }

 private:
  std::optional<Tiling> tiling_;
  SlideLayout layout_;
};

/// One of the passes of `for_each_band` with `Between::transposed`.
template <class Op>
class SlidePass {
 public:
  SlidePass(const Stencil& stencil, const Call& call, TileShape shape) {
    shape.transposed = true;
    tiling_ = plan_tiles(stencil, call.card(), shape, [&](Tiling& t) {
      t.take_in_and_out(sizeof(typename Op::In));
      totals_ = take_totals<Op>(t, t.width, t.height, t.window_height);
    });
  }

  /// Whether a pass of `length` over such an image fits the card.
  static bool fits(Stencil stencil, std::int64_t length, const Call& call, TileShape shape) {
    stencil.window = {1, length};
    stencil.dst.type = Type::f32;
    return SlidePass(stencil, call, shape).tiling_.has_value();
  }

  void run(const Call& call, const Op& op, Gate gate = {}) {
    tiling_->gate = gate;
    launch_tiles(call, slide_once<Op>, *tiling_, totals_, op);
  }

 private:
  std::optional<Tiling> tiling_;
  Planes totals_;
};

/// Measured on an H100 80GB HBM3.
namespace slide_tuning {

/// `between_bytes` is the sample size after the first pass: a tile's height makes a warp's worth of words of those.
inline TileShape fused_tile(int between_bytes, const Stencil& stencil) {
  const std::int64_t side = std::max(stencil.window.width, stencil.window.height);
  const int height = between_bytes == 1 ? 128 : between_bytes == 2 || side > 16 ? 64 : 32;
  const int threads = side > 64 ? 512 : side > 8 || between_bytes == 1 ? 256 : 128;
  // The ends of a tile's rows are written byte by byte if they are not aligned, so then it has fewer.
  const bool aligned = (reinterpret_cast<std::uintptr_t>(stencil.dst.data) | stencil.dst.row_stride) % 16 == 0;
  const int factor = !aligned && side <= 8 && stencil.dst.pixel_bytes() <= 2 ? 2 : 1;
  return {128 * factor, height, threads * factor, 16, 16};
}

constexpr TileShape pass_tile(int sample_bytes, std::int64_t length) {
  const int step = 16 / sample_bytes;
  if (length <= 200) return {sample_bytes == 4 ? 32 : 64, 256, 256, step, 16};
  if (sample_bytes == 1) return {64, 512, 256, step, 16};
  return {32, 128 * sample_bytes, 512, step, 16};
}

/// Whether one launch, which loads each tile's whole halo, beats two that go through memory.
constexpr bool prefer_fused(int between_bytes, Size window) {
  return std::max(window.width, window.height) <= (between_bytes == 1 ? 104 : between_bytes == 2 ? 64 : 48);
}

}  // namespace slide_tuning
}  // namespace tamis::detail::gpu
