// A grey mask, cell by cell. A thread keeps 16 neighbours in a row, and takes eight cells at a time out of registers.
//
// Rounding and saturation keep the order of sums, so they are done once, to the least or greatest. A tall mask goes in
// pieces, unless its heights are mirrored. Limited by the minimum and maximum instructions, which for doubles are a
// comparison and two selections.
#include "cuda/cells.hpp"
#include "cuda/tile.cuh"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int outputs = 16;
constexpr int taps = 8;
constexpr int max_threads = 384;

/// The heights with their sign, in rows that are padded to whole `taps`.
template <class Sum>
struct HeightTable {
  static constexpr WordOf<Sum> unset = ~WordOf<Sum>{0};

  WordOf<Sum>* cells;
  int* is_odd;  ///< Whether any height is `odd`.
  int pitch;
  int height;
  bool ignores_border;
  bool is_mirrored;  ///< See `Extremum::has_mirrored_heights`. The mask is then one piece.
};

/// The infinity that never wins, and stands for the cells that `ignore` leaves out.
template <class Sum, bool Maximum>
inline constexpr Sum loser = Maximum ? -std::numeric_limits<Sum>::infinity() : std::numeric_limits<Sum>::infinity();

/// Whether a sum with `value` can be a NaN.
template <bool Maximum, class Sum>
__device__ bool is_odd(Sum value) {
  return is_nan(value) || value == -loser<Sum, Maximum>;
}

/// One block. A height beyond `most` saturates any sum, so it is clamped to what a `Sum` adds exactly.
template <class Sum, bool Maximum>
__global__ void list_heights(const __grid_constant__ CellParameter mask, const __grid_constant__ CellParameter cells,
                             int sign, double most, HeightTable<Sum> table) {
  const Cells heights = cells.get();
  bool odd = false;
  for (int i = static_cast<int>(threadIdx.x); i < table.pitch * table.height; i += static_cast<int>(blockDim.x)) {
    const int x = i % table.pitch;
    const int y = i / table.pitch;
    table.cells[i] = table.unset;
    if (x >= heights.width || !mask.get().is_set(x, y)) continue;
    const double height = sign * heights.number(x, y);
    const auto sum = static_cast<Sum>(fabs(height) > most ? copysign(most, height) : height);
    table.cells[i] = is_nan(sum) ? table.unset >> 1 : bits_as<WordOf<Sum>>(sum);
    odd |= is_odd<Maximum>(sum);
  }
  odd = __syncthreads_or(odd);
  if (threadIdx.x == 0) *table.is_odd = odd;
}

/// For doubles it knows neither NaN nor -0.
template <bool Maximum, class Sum>
__device__ Sum better(Sum best, Sum sum) {
  if constexpr (std::is_same_v<Sum, float>)
    return value_extremum<Maximum>(best, sum);
  else
    return (Maximum ? sum > best : sum < best) ? sum : best;
}

/// Takes the rows [top, top + rows) of the mask into the tile's outputs.
template <class Sum, bool Maximum>
__device__ void add_rows(const Tiling& tiling, const Tile& tile, const HeightTable<Sum>& table, int top, int rows) {
  using Word = WordOf<Sum>;
  for_each_task(tile.height(), ceil_div(tile.width(), outputs), [&](int y, int run) {
    std::byte* out = my_plane(tiling.out) + y * tiling.out.pitch + run * outputs * sizeof(Sum);
    const std::byte* in = my_plane(tiling.in) + y * tiling.in.pitch + run * outputs * sizeof(Sum);
    const Word* cells = table.cells + top * table.pitch;
    Word best[outputs];
    load_words<outputs>(best, out);
#pragma unroll 1
    for (int j = 0; j < (table.is_mirrored ? ceil_div(rows, 2) : rows); ++j, in += tiling.in.pitch) {
      const int to_mirrored = table.is_mirrored ? (rows - 1 - 2 * j) * tiling.in.pitch : 0;
#pragma unroll 1
      for (int first = 0; first < table.pitch; first += taps, cells += taps) {
        Word heights[taps];
        Word line[outputs + taps];
        load_words<taps>(heights, cells);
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
__device__ void add_rows_carefully(const Tiling& tiling, const Tile& tile, const HeightTable<Sum>& table, int top,
                                   int rows) {
  const Patch patch = tile.inputs();
  const auto counts = [&](std::int64_t place, int size) {
    return !table.ignores_border || (place >= 0 && place < size);
  };
  for_each_task(tile.width(), tile.height(), [&](int x, int y) {
    Sum best = at<Sum>(tiling.out, x, y);
    for (int j = 0; j < rows; ++j) {
      if (!counts(patch.y + top + y + j, tiling.src.height)) continue;
#pragma unroll 1
      for (int i = 0; i < tiling.window_width; ++i) {
        const WordOf<Sum> height = table.cells[(top + j) * table.pitch + i];
        if (height != table.unset && counts(patch.x + x + i, tiling.src.width))
          best = extremum<Maximum>(best, at<Sum>(tiling.in, x + i, y + j) + bits_as<Sum>(height));
      }
    }
    at<Sum>(tiling.out, x, y) = best;
  });
}

/// For the border `ignore`. The loader cannot do this, since an integer sample is never infinite.
template <class Sum, bool Maximum>
__device__ void lose_the_border(const Tiling& tiling, const Patch& patch) {
  const auto is_outside = [&](int x, int y) {
    return patch.x + x < 0 || patch.y + y < 0 || patch.x + x >= tiling.src.width || patch.y + y >= tiling.src.height;
  };
  if (!is_outside(0, 0) && !is_outside(patch.columns - 1, patch.rows - 1)) return;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    if (is_outside(x, y)) at<Sum>(tiling.in, x, y) = loser<Sum, Maximum>;
  });
  __syncthreads();
}

/// Whether `better` will not do for the doubles that the block has loaded.
template <bool Maximum>
__device__ bool has_odd_samples(const Tiling& tiling, const Patch& patch) {
  bool odd = false;
  for_each_task(patch.columns, patch.rows, [&](int x, int y) {
    const double sample = at<double>(tiling.in, x, y);
    odd |= is_odd<Maximum>(sample) || bits_as<std::uint64_t>(sample) == top_bit<double>;
  });
  return __syncthreads_or(odd);
}

/// The value of the sample of `type` that `sum` becomes.
template <class Sum>
__device__ Sum rounded(Sum sum, Type type) {
  if (type == Type::f16) return static_cast<float>(static_cast<__half>(sum));
  if (type == Type::bf16) return static_cast<float>(static_cast<__nv_bfloat16>(sum));
  if (is_float(type)) return type == Type::f32 ? static_cast<float>(sum) : sum;
  return static_cast<Sum>(fmin(fmax(sum, limits_of(type).low), limits_of(type).high));
}

/// The tiling's window is one piece of the mask. Its store rounds by itself, unless it has more to do. No block of
/// doubles has 512 threads: that bound keeps it to 128 registers.
template <class Sum, bool Maximum>
__global__ __launch_bounds__(sizeof(Sum) == 4 ? max_threads : 512, sizeof(Sum) == 4 ? 2 : 1) void extremum_of_sums(
    const __grid_constant__ Tiling tiling, const __grid_constant__ HeightTable<Sum> table, bool rounds) {
  const Tile tile(tiling);
  for_each_task(tiling.width, tile.height(), [&](int x, int y) { at<Sum>(tiling.out, x, y) = loser<Sum, Maximum>; });
  bool careful = *table.is_odd != 0 && (sizeof(Sum) == 8 || table.ignores_border);
#pragma unroll 1
  for (int top = 0; top < table.height; top += tiling.window_height) {
    Patch patch = tile.inputs();
    patch.y += top;
    tile.load_lanes<Sum, true>(patch, table.height == tiling.window_height ? tile.whole_walk() : Walk{});
    if (table.ignores_border) lose_the_border<Sum, Maximum>(tiling, patch);
    if constexpr (sizeof(Sum) == 8) careful |= has_odd_samples<Maximum>(tiling, patch);
    const int rows = min(table.height - top, tiling.window_height);
    if (careful)
      add_rows_carefully<Sum, Maximum>(tiling, tile, table, top, rows);
    else
      add_rows<Sum, Maximum>(tiling, tile, table, top, rows);
    __syncthreads();
  }
  if (rounds) {
    for_each_task(tile.width(), tile.height(), [&](int x, int y) {
      at<Sum>(tiling.out, x, y) = rounded(at<Sum>(tiling.out, x, y), tiling.src.type);
    });
  }
  tile.store<Sum, Finish::sixteen>();
}

/// The sum of two floats of one type is the same whether it is rounded once, or first to a type twice as precise.
bool floats_will_do(const Extremum& job) {
  const Type type = job.stencil.src.type;
  const Epilogue& epilogue = job.stencil.epilogue;
  if (!fits_f32(type) || (epilogue.reads_other() && !fits_f32(epilogue.other.type))) return false;
  if (!is_float(type) || type == job.heights.type) return true;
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
  HeightTable<Sum> table{.pitch = round_up(job.heights.width, taps),
                         .height = job.heights.height,
                         .ignores_border = job.stencil.border == Border::ignore};
  TileShape shape{look_up(tuning.grey_tile, table.height), outputs, 8, max_threads};
  const auto blocks_with = [&](int rows) {  // How many have room for the whole mask, roughly.
    return call.card().shared_bytes /
           ((shape.width + table.pitch + 4.0) * (rows + table.height) + (shape.width + 4) * rows) / sizeof(Sum);
  };
  table.is_mirrored = blocks_with(shape.height / 2) >= 1 && job.has_mirrored_heights();
  if (table.is_mirrored && blocks_with(shape.height) < 2) {
    shape.resident_blocks = 1;
    if (blocks_with(tuning.lone_grey_tile.height) >= 1) static_cast<TileSize&>(shape) = tuning.lone_grey_tile;
  }
  const std::size_t cells = std::size_t{1} * table.pitch * table.height;
  Stencil piece = job.stencil;
  piece.result = type_of<Sum>;
  if (!table.is_mirrored)
    piece.window.height = ceil_div(table.height, ceil_div(table.height, tuning.grey_piece_height));
  if (table.ignores_border) piece.border = Border::replicate;
  const auto tiling = plan_tiles(piece, {piece.result, piece.result}, call.card(), shape,
                                 [&](Tiling& t) { t.take_in_and_out(table.pitch + 1 - t.window_width); });
  if (!tiling || 2 * cells * sizeof(Sum) >= call.scratch_left()) return false;

  table.cells = call.scratch<WordOf<Sum>>(cells + 1);
  table.is_odd = reinterpret_cast<int*>(advanced(table.cells, static_cast<std::ptrdiff_t>(cells)));
  const double most = sizeof(Sum) == 4 && !is_float(job.stencil.src.type) ? 0x1p17 : HUGE_VAL;
  launch(call, list_heights<Sum, Maximum>, {1, 1024}, {call, job.mask}, {call, job.heights}, job.height_sign, most,
         table);
  launch_tiles(call, extremum_of_sums<Sum, Maximum>, *tiling, table, !job.stencil.has_plain_store());
  return true;
}

}  // namespace

bool extremum_of_grey_mask(const Extremum& job, Call& call) {
  if (floats_will_do(job)) return (job.maximum ? run_with<float, true> : run_with<float, false>)(job, call);
  return (job.maximum ? run_with<double, true> : run_with<double, false>)(job, call);
}

}  // namespace tamis::detail::gpu
