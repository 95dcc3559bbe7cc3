// A grey mask, or a flat one that is too large for a ring, cell by cell. A thread keeps 16 neighbours in a row, and
// takes eight cells at a time out of registers.
//
// Rounding and saturation keep the order of sums, so they are done once, to the least or greatest. A tall mask goes in
// pieces, unless its heights are mirrored, and one with a depth slice by slice. Limited by the minimum and maximum
// instructions, which for doubles are a comparison and two selections.
#include "cuda/cells.hpp"
#include "cuda/slices.cuh"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int outputs = 16;
constexpr int taps = 8;
constexpr int max_threads = 384;

/// The heights with their sign, slice by slice, in rows that are padded to whole `taps`.
template <class Sum>
struct HeightTable {
  static constexpr WordOf<Sum> unset = ~WordOf<Sum>{0};

  WordOf<Sum>* cells;
  int2* extents;  ///< For each row: the first of the `taps` with a set cell, and the cell after its last. Then a spare.
  int* is_odd;    ///< Whether any height is `odd`.
  int* is_huge;
  int* is_inexact;  ///< For 64-bit integers: whether any sample or result is too large for doubles, and dst must be
                    ///< redone.
  int pitch;
  int width;
  int height;  ///< Of a slice.
  int slices;
  bool ignores_x;  ///< Whether the border along that axis is `ignore`.
  bool ignores_y;
  bool is_mirrored;  ///< See `Extremum::has_mirrored_heights`. A slice is then one piece.

  __device__ void note(double whole) const {
    if (is_inexact != nullptr && fabs(whole) >= wide_sum_limit) *is_inexact = 1;
  }
  [[nodiscard]] TAMIS_HD bool ignores_border() const { return ignores_x || ignores_y; }
  [[nodiscard]] __device__ bool counts(const TileSource& src, std::int64_t x, std::int64_t y) const {
    return (!ignores_x || (x >= 0 && x < src.width)) && (!ignores_y || (y >= 0 && y < src.height));
  }
};

/// The infinity that never wins, and stands for the cells that `ignore` leaves out.
template <class Sum, bool Maximum>
inline constexpr Sum loser = Maximum ? -std::numeric_limits<Sum>::infinity() : std::numeric_limits<Sum>::infinity();

/// Whether a sum with `value` can be a NaN.
template <bool Maximum, class Sum>
__device__ bool is_odd(Sum value) {
  return is_nan(value) || value == -loser<Sum, Maximum>;
}

/// The sum of two doubles that are not so large is finite.
__device__ bool is_huge(double value) { return fabs(value) > 0x1p1022; }

/// One block. A height beyond `most` saturates any sum, so it is clamped to what a `Sum` adds exactly. A flat
/// mask has heights of -0, which change no sample.
template <class Sum, bool Maximum>
__global__ void list_heights(const __grid_constant__ CellParameter mask, const __grid_constant__ CellParameter cells,
                             int sign, double most, HeightTable<Sum> table) {
  const Cells heights = cells.get();
  bool odd = false;
  bool huge = false;
  for (int i = static_cast<int>(threadIdx.x); i < table.pitch * table.height * table.slices;
       i += static_cast<int>(blockDim.x)) {
    const int x = i % table.pitch;
    const int y = i / table.pitch % table.height * table.slices + i / table.pitch / table.height;
    table.cells[i] = table.unset;
    if (x >= table.width || !mask.get().is_set(x, y)) continue;
    const double height = heights ? sign * heights.number(x, y) : -0.0;
    const auto sum = static_cast<Sum>(fabs(height) > most ? copysign(most, height) : height);
    table.cells[i] = is_nan(sum) ? table.unset >> 1 : bits_as<WordOf<Sum>>(sum);
    odd |= is_odd<Maximum>(sum);
    huge |= is_huge(sum);
  }
  odd = __syncthreads_or(odd);
  huge = __syncthreads_or(huge);
  for (int row = static_cast<int>(threadIdx.x); row < table.height * table.slices;
       row += static_cast<int>(blockDim.x)) {
    int2 extent{};
    for (int x = 0; x < table.width; ++x) {
      if (table.cells[row * table.pitch + x] != table.unset)
        extent = {extent.y == 0 ? x / taps * taps : extent.x, x + 1};
    }
    table.extents[row] = extent;
  }
  if (threadIdx.x != 0) return;
  *table.is_odd = odd;
  *table.is_huge = huge;
  table.extents[table.height * table.slices] = {};
  if (table.is_inexact != nullptr) *table.is_inexact = 0;
}

/// For doubles it knows neither NaN nor -0.
template <bool Maximum, class Sum>
__device__ Sum better(Sum best, Sum sum) {
  if constexpr (std::is_same_v<Sum, float>)
    return value_extremum<Maximum>(best, sum);
  else
    return (Maximum ? sum > best : sum < best) ? sum : best;
}

/// Takes `rows` rows of the table, from `top` on, into the tile's outputs.
template <class Sum, bool Maximum>
__device__ void add_rows(const Tiling& tiling, const Tile& tile, const HeightTable<Sum>& table, int top, int rows) {
  using Word = WordOf<Sum>;
  for_each_task(tile.height(), ceil_div(tile.width(), outputs), [&](int y, int run) {
    std::byte* out = my_plane(tiling.out) + y * tiling.out.pitch + run * outputs * sizeof(Sum);
    const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + run * outputs * sizeof(Sum);
    const Word* cells = table.cells + top * table.pitch;
    int2 next = table.extents[top];
    Word best[outputs];
    load_words<outputs>(best, out);
#pragma unroll 1
    for (int j = 0; j < (table.is_mirrored ? ceil_div(rows, 2) : rows);
         ++j, in += tiling.in.pitch, cells += table.pitch) {
      const auto [begin, end] = std::exchange(next, table.extents[top + j + 1]);
      const int to_mirrored = table.is_mirrored ? (rows - 1 - 2 * j) * tiling.in.pitch : 0;
#pragma unroll 1
      for (int first = begin; first < end; first += taps) {
        Word heights[taps];
        Word line[outputs + taps];
        load_words<taps>(heights, cells + first);
        load_words<outputs + taps>(line, in + first * sizeof(Sum));
        if (to_mirrored != 0) {
          Word other[outputs + taps];
          load_words<outputs + taps>(other, in + to_mirrored + first * sizeof(Sum));
#pragma unroll
          for (int i = 0; i < outputs + taps - 1; ++i)
            line[i] = bits_as<Word>(better<Maximum>(bits_as<Sum>(line[i]), bits_as<Sum>(other[i])));
        }
#pragma unroll
        for (int k = 0; k < taps; ++k) {
          if (heights[k] == table.unset) continue;
#pragma unroll
          for (int i = 0; i < outputs; ++i) {
            const Sum sum = bits_as<Sum>(line[i + k]) + bits_as<Sum>(heights[k]);
            best[i] = bits_as<Word>(better<Maximum>(bits_as<Sum>(best[i]), sum));
          }
        }
      }
    }
    store_words<outputs>(out, best);
  });
}

template <class Sum>
__device__ Sum& at(const Planes& planes, int x, int y) {
  return reinterpret_cast<Sum*>(my_plane(planes) + y * planes.pitch)[x];
}

/// The same, right for any samples and heights, but several times as slow.
template <class Sum, bool Maximum>
__device__ void add_rows_carefully(const Tiling& tiling, const Tile& tile, const Patch& patch,
                                   const HeightTable<Sum>& table, int top, int rows) {
  for_each_task(tile.width(), tile.height(), [&](int x, int y) {
    Sum best = at<Sum>(tiling.out, x, y);
    for (int j = 0; j < rows; ++j) {
#pragma unroll 1
      for (int i = 0; i < tiling.window_width; ++i) {
        const WordOf<Sum> height = table.cells[(top + j) * table.pitch + i];
        if (height != table.unset && table.counts(tiling.src, patch.x + x + i, patch.y + y + j))
          best = extremum<Maximum>(best, at<Sum>(tiling.in, x + i, y + j) + bits_as<Sum>(height));
      }
    }
    at<Sum>(tiling.out, x, y) = best;
  });
}

/// For the border `ignore`. The loader cannot do this, since an integer sample is never infinite.
template <class Sum, bool Maximum>
__device__ void lose_the_border(const Tiling& tiling, const Patch& patch, const HeightTable<Sum>& table) {
  const auto counts = [&](int x, int y) { return table.counts(tiling.src, patch.x + x, patch.y + y); };
  if (counts(0, 0) && counts(patch.columns - 1, patch.rows - 1)) return;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    if (!counts(x, y)) at<Sum>(tiling.in, x, y) = loser<Sum, Maximum>;
  });
  __syncthreads();
}

/// Whether `better` will not do for the doubles that the block has loaded.
template <bool Maximum>
__device__ bool has_odd_samples(const Tiling& tiling, const Patch& patch, const HeightTable<double>& table) {
  bool odd = false;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    const double sample = at<double>(tiling.in, x, y);
    if (sample != loser<double, Maximum>) table.note(sample);
    odd |= is_odd<Maximum>(sample) || bits_as<std::uint64_t>(sample) == top_bit<double>;
  });
  return __syncthreads_or(odd);
}

/// If NaNs are all that is odd in those doubles, and no other sum can be the infinity that always wins, then that takes
/// their place, and this is true.
template <bool Maximum>
__device__ bool make_nan_win(const Tiling& tiling, const Tile& tile, const Patch& patch,
                             const HeightTable<double>& table) {
  bool cannot = *table.is_huge != 0;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    const double sample = at<double>(tiling.in, x, y);
    cannot |=
        (is_huge(sample) && sample != loser<double, Maximum>) || bits_as<std::uint64_t>(sample) == top_bit<double>;
  });
  for_each_task(tile.width(), tile.height(), [&](int x, int y) {
    cannot |= at<double>(tiling.out, x, y) == -loser<double, Maximum>;
  });  // From earlier pieces.
  if (__syncthreads_or(cannot)) return false;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    if (double& sample = at<double>(tiling.in, x, y); is_nan(sample)) sample = -loser<double, Maximum>;
  });
  __syncthreads();
  return true;
}

/// Undoes that in the outputs. `better` then leaves them as they are.
template <bool Maximum>
__device__ void restore_nan(const Tiling& tiling, const Tile& tile) {
  for_each_task(tile.width(), tile.height(), [&](int x, int y) {
    if (double& best = at<double>(tiling.out, x, y); best == -loser<double, Maximum>) best = NAN;
  });
  __syncthreads();
}

/// The value of the sample of `type` that `sum` becomes.
template <class Sum>
__device__ Sum rounded(Sum sum, Type type) {
  if (type == Type::f16) return static_cast<float>(static_cast<__half>(sum));
  if (type == Type::bf16) return static_cast<float>(static_cast<__nv_bfloat16>(sum));
  if (is_float(type)) return type == Type::f32 ? static_cast<float>(sum) : sum;
  return static_cast<Sum>(fmin(fmax(sum, limits_of(type).low), limits_of(type).high));
}

/// An epilogue takes an output and its other sample as doubles too.
__device__ void note_difference(const Tiling& tiling, const Patch& outputs, const HeightTable<double>& table, int x,
                                int y) {
  const Place place{outputs.x + x, outputs.y + y, outputs.item, outputs.channel + static_cast<int>(threadIdx.y)};
  const ConstView& other = tiling.epilogue.other;
  if (table.is_inexact == nullptr) return;
  table.note(at<double>(tiling.out, x, y));
  if (tiling.epilogue.reads_other()) table.note(load_number(other.type, address_of(other, place)));
}

/// Takes one slice of the table into the tile's outputs. Once a block must be `careful`, it stays so.
template <class Sum, bool Maximum>
__device__ void add_slice(const Tiling& tiling, const Tile& tile, const HeightTable<Sum>& table, int slice,
                          bool& careful) {
#pragma unroll 1
  for (int top = 0; top < table.height; top += tiling.window_height) {
    Patch patch = tile.inputs();
    patch.y += top;
    tile.load_lanes<Sum, true>(patch, table.height == tiling.window_height ? tile.whole_walk() : Walk{});
    if (table.ignores_border()) lose_the_border<Sum, Maximum>(tiling, patch, table);
    [[maybe_unused]] bool nan_wins = false;
    if constexpr (sizeof(Sum) == 8) {
      if (has_odd_samples<Maximum>(tiling, patch, table) && !careful) {
        nan_wins = make_nan_win<Maximum>(tiling, tile, patch, table);
        careful = !nan_wins;
      }
    }
    const int first = slice * table.height + top;
    const int rows = min(table.height - top, tiling.window_height);
    if (careful)
      add_rows_carefully<Sum, Maximum>(tiling, tile, patch, table, first, rows);
    else
      add_rows<Sum, Maximum>(tiling, tile, table, first, rows);
    __syncthreads();
    if constexpr (sizeof(Sum) == 8) {
      if (nan_wins) restore_nan<Maximum>(tiling, tile);
    }
  }
}

/// The tiling's window is one piece of the mask. Its store rounds by itself, unless it has more to do. No block of
/// doubles has 512 threads: that bound keeps it to 128 registers.
template <class Sum, bool Maximum, bool HasDepth>
__global__ __launch_bounds__(sizeof(Sum) == 4 ? max_threads : 512, sizeof(Sum) == 4 ? 2 : 1) void extremum_of_sums(
    const __grid_constant__ Tiling tiling, const __grid_constant__ HeightTable<Sum> table,
    const __grid_constant__ WindowSlices slices, bool rounds) {
  const Tile tile(tiling);
  for_each_task(tiling.width, tile.height(), [&](int x, int y) { at<Sum>(tiling.out, x, y) = loser<Sum, Maximum>; });
  bool careful = *table.is_odd != 0 && (sizeof(Sum) == 8 || table.ignores_border());
  if constexpr (HasDepth) {
    slices.for_each(tiling, tile,
                    [&](int k, const Tile& slice) { add_slice<Sum, Maximum>(tiling, slice, table, k, careful); });
    __syncthreads();
  } else {
    add_slice<Sum, Maximum>(tiling, tile, table, 0, careful);
  }
  if (rounds) {
    for_each_task(tile.width(), tile.height(), [&](int x, int y) {
      at<Sum>(tiling.out, x, y) = rounded(at<Sum>(tiling.out, x, y), tiling.src.type);
      if constexpr (sizeof(Sum) == 8) note_difference(tiling, tile.outputs(), table, x, y);
    });
  }
  tile.store<Sum, Finish::sixteen>();
}

/// The sum of two floats of one type is the same whether it is rounded once, or first to a type twice as precise.
bool floats_will_do(const Extremum& job) {
  const Type type = job.stencil.src.type;
  const Epilogue& epilogue = job.stencil.epilogue;
  if (!fits_f32(type) || (epilogue.reads_other() && !fits_f32(epilogue.other.type))) return false;
  if (!is_float(type) || !job.heights || type == job.heights.type) return true;
  bool alike = !job.heights.on_gpu;
  if (alike) {
    dispatch_among<float, Half, BFloat16>(type, [&]<class T>() {
      job.heights.for_each_number([&](double height) { alike &= value_of(to_sample<T>(height)) == height; });
    });
  }
  return alike;
}

template <class Sum, bool Maximum>
bool run_with(const Extremum& job, Call& call) {
  const ExtremaTuning& tuning = for_card(extrema_tunings, call.card());
  const Depth depth = Depth::of(job.stencil);
  const auto width = static_cast<int>(job.stencil.window.width);
  HeightTable<Sum> table{.pitch = round_up(width, taps),
                         .width = width,
                         .height = static_cast<int>(job.stencil.window.height) / depth.window,
                         .slices = depth.window,
                         .ignores_x = job.stencil.border == Border::ignore,
                         .ignores_y = depth.border_y == Border::ignore};
  TileShape shape{look_up(tuning.grey_tile, table.height), outputs, 8, max_threads};
  shape = with_busy_threads(shape, job.stencil, call.card(), outputs);
  const auto blocks_with = [&](int rows) {  // How many have room for the whole mask, roughly.
    return call.card().shared_bytes /
           ((shape.width + table.pitch + 4.0) * (rows + table.height) + (shape.width + 4) * rows) / sizeof(Sum);
  };
  table.is_mirrored = blocks_with(shape.height / 2) >= 1 && job.has_mirrored_heights(table.slices);
  if (table.is_mirrored && blocks_with(shape.height) < 2) {
    shape.resident_blocks = 1;
    if (blocks_with(tuning.lone_grey_tile.height) >= 1) static_cast<TileSize&>(shape) = tuning.lone_grey_tile;
  }
  const std::size_t cells = std::size_t{1} * table.pitch * table.height * table.slices;
  Stencil piece = job.stencil;
  piece.result = type_of<Sum>;
  piece.window.height =
      ceil_div(table.height, table.is_mirrored ? 1 : ceil_div(table.height, tuning.grey_piece_height));
  if (table.ignores_x) piece.border = Border::replicate;
  auto tiling = plan_tiles(piece, {piece.result, piece.result}, call.card(), shape,
                           [&](Tiling& t) { t.take_in_and_out(table.pitch + 1 - t.window_width); });
  if (!tiling || 2 * cells * sizeof(Sum) >= call.scratch_left()) return false;

  const int rows = table.height * table.slices;
  table.cells = call.scratch<WordOf<Sum>>(cells + 2 * rows + 5);  // One allocation, for all five.
  table.extents = reinterpret_cast<int2*>(advanced(table.cells, static_cast<std::ptrdiff_t>(cells)));
  table.is_odd = reinterpret_cast<int*>(advanced(table.extents, rows + 1));
  table.is_huge = advanced(table.is_odd, 1);
  const bool may_be_inexact = is_wide_integer(job.stencil.src.type);
  const Extremum placed = may_be_inexact ? with_cells_on_gpu(job, call) : job;
  if (may_be_inexact) table.is_inexact = advanced(table.is_odd, 2);
  const double most = sizeof(Sum) == 4 && !is_float(job.stencil.src.type) ? 0x1p17 : HUGE_VAL;
  launch(call, list_heights<Sum, Maximum>, {1, 1024}, {call, placed.mask}, {call, placed.heights}, job.height_sign,
         most, table);
  const bool has_depth = job.stencil.depth != nullptr;
  launch_tiles(call, has_depth ? extremum_of_sums<Sum, Maximum, true> : extremum_of_sums<Sum, Maximum, false>, *tiling,
               table, WindowSlices(job.stencil), !job.stencil.has_plain_store());
  if (may_be_inexact) extremum_generally(placed, call, {table.is_inexact, true, true});
  return true;
}

}  // namespace

bool extremum_of_grey_mask(const Extremum& job, Call& call) {
  if (floats_will_do(job)) return (job.maximum ? run_with<float, true> : run_with<float, false>)(job, call);
  return (job.maximum ? run_with<double, true> : run_with<double, false>)(job, call);
}

}  // namespace tamis::detail::gpu
