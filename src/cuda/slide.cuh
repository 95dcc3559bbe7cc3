// Sliding sums and extrema over a rectangle, at a cost that hardly depends on its size.
//
// A thread takes one word of samples down 16 outputs. Their windows share a middle, so each output is a suffix of the
// rows above it, that middle, and a prefix of the rows below (van Herk; Gil and Werman). Nothing is ever subtracted, so
// a NaN or an outlier stays in its own windows. A long middle is read from totals of 16 rows. The results are written
// transposed, so the same code then runs along the rows. Limited by shared memory.
//
// The fold is an `Op`, which has these members:
//   In, Value      its lane, and a word of those unpacked
//   unpack(word)   makes a `Value`
//   fold(a, b[, c])  combines two or three `Value`s; it is static
//   store(values, row, pitch, column, twist)  writes lane i of 16 values along row i
//   Out            the lane that it stores; see `Tile::store`
// Neighbouring threads write rows 2 or 4 apart, which share banks. So those with a `twist` of 1 write their lanes in
// another order, if they can.
#pragma once

#include "cuda/passes.hpp"
#include "cuda/tile.cuh"
#include "cuda/tuning.hpp"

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
    return op.unpack(*reinterpret_cast<const WordOf<typename Op::In>*>(top + row * pitch));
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
  constexpr int lanes = samples_per_word<typename Op::In>;
  constexpr int word_bytes = sizeof(WordOf<typename Op::In>);
  const int words = ceil_div(columns, lanes);
  const int groups = ceil_div(outputs, slide_outputs);
  const auto column_at = [&](int word, int group) {
    return SlideColumn<Op>{op, my_plane(in) + group * slide_outputs * in.pitch + word_bytes * word, in.pitch};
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
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  tile.load_lanes<typename First::In>();
  slide(first, tiling.in, tile.inputs().columns, tile.height(), tiling.window_height, layout.first_totals,
        layout.between);
  __syncthreads();
  slide(second, layout.between, tile.height(), tile.width(), tiling.window_width, layout.second_totals, tiling.out);
  tile.store<typename Second::Out, Finish::sixteen>();
}

/// One pass, for windows whose halo would outweigh a tile.
template <class Op>
__global__ __launch_bounds__(max_tile_threads, sizeof(typename Op::Value) > 8 ? 1 : 2) void slide_once(
    const __grid_constant__ Tiling tiling, Planes totals, const __grid_constant__ Op op) {
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  tile.load_lanes<typename Op::In>();
  slide(op, tiling.in, tile.width(), tile.height(), tiling.window_height, totals, tiling.out);
  tile.store<typename Op::Out, Finish::sixteen>();
}

template <class Op>
Planes take_totals(Tiling& tiling, int columns, int outputs, int length, std::optional<int> offset = {}) {
  if (length < long_slide) return {tiling.shared_bytes};
  const int words = ceil_div(columns, samples_per_word<typename Op::In>);
  return tiling.take(words * static_cast<int>(sizeof(typename Op::Value)), (outputs + length) / slide_outputs, offset);
}

/// Plans and queues a rectangle in one launch. False if its tile does not fit the card.
template <class First, class Second>
bool slide_fused(const Stencil& stencil, Lanes lanes, const Call& call, const First& first, const Second& second,
                 Gate gate = {}) {
  const SlideTuning& tuning = for_card(shared_tunings, call.card()).slide;
  const std::int64_t side = std::max(stencil.window.width, stencil.window.height);
  TileSize size = look_up(tuning.fused_tile, side)[sizeof(typename First::Out)];
  const bool aligned = (reinterpret_cast<std::uintptr_t>(stencil.dst.data) | stencil.dst.row_stride) % 16 == 0;
  if (!aligned && side <= tuning.most_side_to_widen && stencil.dst.pixel_bytes() <= tuning.most_pixel_bytes_to_widen)
    size = {2 * size.width, size.height, 2 * size.threads};

  SlideLayout layout;
  std::optional<Tiling> tiling = plan_tiles(stencil, lanes, call.card(), {size, 16, 16}, [&](Tiling& t) {
    const int columns = round_up(t.width + t.window_width - 1, 4);
    t.in = t.take(columns * sizeof(typename First::In), t.height + t.window_height - 1);
    t.out = t.take_out(t.in.offset);
    layout.between = t.take(t.height * sizeof(typename Second::In), columns);
    t.spare_at(layout.between.offset);
    const int totals = t.shared_bytes;
    layout.first_totals = take_totals<First>(t, columns, t.height, t.window_height, totals);
    layout.second_totals = take_totals<Second>(t, t.height, t.width, t.window_width, totals);
  });
  if (!tiling) return false;
  tiling->gate = gate;
  launch_tiles(call, slide_twice<First, Second>, *tiling, layout, first, second);
  return true;
}

/// One of the passes of `in_two_passes` with `Between::transposed`, planned.
template <class Op>
class SlidePass {
 public:
  SlidePass(const Stencil& stencil, Lanes lanes, const Call& call) {
    constexpr int bytes = sizeof(typename Op::In);
    TileSize size = look_up(for_card(shared_tunings, call.card()).slide.pass_tile, stencil.window.height)[bytes];
    // The planner halves a tile of several channels, whose halo would then outweigh it.
    if (stencil.src.channels > 2 && size.height < 256) size = {size.width, 2 * size.height, 2 * size.threads};
    tiling_ = plan_tiles(stencil, lanes, call.card(), {size, 16 / bytes, 16, max_tile_threads, true}, [&](Tiling& t) {
      t.take_in_and_out();
      totals_ = take_totals<Op>(t, t.width, t.height, t.window_height);
    });
  }

  /// Whether a pass of `length` fits the card on any band, which it does if the smallest tile fits.
  static bool fits(std::int64_t length, const Call& call) {
    constexpr int columns = 16 / sizeof(typename Op::In);
    Tiling t{.window_width = 1, .width = columns, .height = 16, .transposed = true, .planes = 1};
    t.window_height = static_cast<int>(length);
    t.lanes.in = type_of<typename Op::In>;
    t.sample_bytes = sizeof(WordOf<typename Op::In>);
    t.take_in_and_out();
    take_totals<Op>(t, t.width, t.height, t.window_height);
    return t.shared_bytes <= call.card().shared_bytes;
  }

  void run(const Call& call, const Op& op, Gate gate) {
    tiling_->gate = gate;
    launch_tiles(call, slide_once<Op>, *tiling_, totals_, op);
  }

 private:
  std::optional<Tiling> tiling_;
  Planes totals_;
};

/// Queues a rectangle as two passes through scratch, whose samples there are `Second`'s. False if either pass is too
/// long for the card.
template <class First, class Second>
bool slide_in_two_passes(const Stencil& stencil, Lanes lanes, Call& call, const First& first, const Second& second,
                         Gate gate = {}) {
  if (!tiles_can_store(stencil, lanes.out) || !SlidePass<First>::fits(stencil.window.height, call) ||
      !SlidePass<Second>::fits(stencil.window.width, call)) {
    return false;
  }
  const Type between = type_of<typename Second::In>;
  in_two_passes(call, stencil, between, Between::transposed, [&](const Passes& passes) {
    SlidePass<First>(passes.columns, lanes.up_to(between), call).run(call, first, gate);
    SlidePass<Second>(passes.rows, lanes.on_from(between), call).run(call, second, gate);
  });
  return true;
}

}  // namespace tamis::detail::gpu
