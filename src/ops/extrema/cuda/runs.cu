// Any flat mask, as vertical runs of set cells (Urbach and Wilkinson).
//
// The tile is turned, in place, into the extrema of 1, 2, 4, ... rows. A run of n cells is then two overlapping looks
// at the level of the largest power of two in n, so a disk costs two looks for each of its columns. A thread keeps a
// word of samples for 16 output rows. A mask too large for shared memory goes in pieces, and one of a few cells is
// read cell by cell, which saves the launch that lists the runs. Limited by shared memory.
#include <bit>

#include "cuda/cells.hpp"
#include "ops/extrema/cuda/extrema.cuh"
#include "ops/extrema/cuda/methods.hpp"
#include "ops/extrema/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

constexpr int thread_rows = 16;
constexpr int tile_words = 32;
constexpr int max_piece_side = 128;
constexpr int levels = 8;

/// A run's column (x) and first row (y), and how far below the first look the second is (z).
using Run = uchar4;

/// What a mask on the GPU turns out to be. One of the flags is set, and each is a gate.
struct Survey {
  int full;
  int nested;
  int other;
  Outline outline;
};

/// The kinds of mask for which another method is queued.
struct Candidates {
  bool full = false;
  bool nested = false;
};

/// By a whole block.
__device__ void survey_mask(const Cells& mask, Candidates candidates, Survey& survey) {
  __shared__ Outline outline;
  const int thread = static_cast<int>(threadIdx.x);
  if (candidates.nested && thread <= Outline::most_rows) {
    outline.measure(mask, thread);
    survey.outline.columns[thread] = outline.columns[thread];
  }
  __syncthreads();
  auto [full, nested] = candidates;
  for (int cell = thread; cell < mask.count() && (full || nested); cell += max_piece_side) {
    full &= mask.is_set(cell % mask.width, cell / mask.width);
    nested = nested && outline.explains(mask, cell);
  }
  full = __syncthreads_and(full);
  nested = __syncthreads_and(nested) && !full;
  if (thread == 0) survey.full = full, survey.nested = nested, survey.other = !full && !nested;
}

/// The runs of each piece of the mask, by level.
struct RunLists {
  int* level_ends;    ///< For each piece and level, the index just past that level's runs.
  Run* runs;          ///< Each piece has room for `capacity` of them.
  std::uint32_t few;  ///< If not 0, there are no lists, and this has a bit for each set cell.
  int width;          ///< The size of one piece.
  int height;
  int across;  ///< How many pieces lie side by side.
  int pieces;

  [[nodiscard]] TAMIS_HD int capacity() const { return width * ceil_div(height, 2); }
};

/// A block for each piece, with a thread for each of its columns. One more block makes the survey, if there is one.
__global__ void list_runs(const __grid_constant__ CellParameter cells, RunLists lists, Candidates candidates,
                          Survey* survey) {
  wait_and_make_way();
  const Cells mask = cells.get();
  if (blockIdx.x == lists.pieces) return survey_mask(mask, candidates, *survey);
  __shared__ int next[levels];
  const int piece = static_cast<int>(blockIdx.x);
  const int column = static_cast<int>(threadIdx.x);
  const int x = piece % lists.across * lists.width + column;
  const int top = piece / lists.across * lists.height;
  const int rows = column < lists.width && x < mask.width ? min(lists.height, mask.height - top) : 0;

  __uint128_t bits = 0;
#pragma unroll 8
  for (int y = rows - 1; y >= 0; --y) bits = bits << 1 | (mask.at<std::uint8_t>(x, top + y) != 0 ? 1 : 0);
  const auto lowest = [](__uint128_t set) {
    const auto low = static_cast<long long>(set);
    return (low != 0 ? __ffsll(low) : 64 + __ffsll(static_cast<long long>(set >> 64))) - 1;
  };
  const auto for_each_run = [&](auto visit) {
    for (__uint128_t firsts = bits & ~(bits << 1), lasts = bits & ~(bits >> 1); firsts != 0;
         firsts &= firsts - 1, lasts &= lasts - 1) {
      const int length = lowest(lasts) - lowest(firsts) + 1;
      visit(lowest(firsts), length, 31 - __clz(length));
    }
  };

  if (column < levels) next[column] = 0;
  __syncthreads();
  for_each_run([&](int, int, int level) { atomicAdd(next + level, 1); });
  __syncthreads();
  if (column == 0) {
    for (int level = 0, end = 0; level < levels; ++level) {
      const int begin = end;
      lists.level_ends[piece * levels + level] = end += next[level];
      next[level] = begin;
    }
  }
  __syncthreads();
  for_each_run([&](int y, int length, int level) {
    lists.runs[piece * lists.capacity() + atomicAdd(next + level, 1)] =
        make_uchar4(column, y, length - (1 << level), 0);
  });
}

/// Makes each row the extremum of itself and the row `distance` below. Reads run ahead of writes, so it is in place.
template <class Op>
__device__ void double_rows(std::byte* plane, int pitch, int rows, int distance) {
  constexpr int depth = 3;
  constexpr int words = 16 / sizeof(typename Op::Word);
  const int step = 16 * static_cast<int>(blockDim.x);
  const int end = (rows - distance) * pitch;
#pragma unroll 1
  for (int first = 0; first < end; first += depth * step) {
    typename Op::Word results[depth][words];
    const int mine = first + 16 * static_cast<int>(threadIdx.x);
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      if (mine + d * step >= end) break;
      typename Op::Word below[words];
      load_words<words>(results[d], plane + mine + d * step);
      load_words<words>(below, plane + mine + d * step + distance * pitch);
#pragma unroll
      for (int i = 0; i < words; ++i)
        results[d][i] = Op::pack(Op::fold(Op::unpack(results[d][i]), Op::unpack(below[i])));
    }
    __syncthreads();
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      if (mine + d * step < end) store_words<words>(plane + mine + d * step, results[d]);
    }
  }
  __syncthreads();
}

template <class Op>
__device__ void add_run(typename Op::Value (&results)[thread_rows], const std::byte* corner, int pitch, int x, int y,
                        int overlap) {
  const int byte = x * static_cast<int>(sizeof(typename Op::In));
  const std::byte* top = corner + y * pitch + byte / 4 * 4;
  const auto each_row = [&](auto word_at) {
    if (overlap == 0) {
#pragma unroll
      for (int i = 0; i < thread_rows; ++i) results[i] = Op::fold(results[i], Op::unpack(word_at(top + i * pitch)));
    } else {
      const std::byte* lower = top + overlap * pitch;
#pragma unroll
      for (int i = 0; i < thread_rows; ++i) {
        results[i] = Op::fold(results[i], Op::unpack(word_at(top + i * pitch)), Op::unpack(word_at(lower + i * pitch)));
      }
    }
  };
  with_words_from<typename Op::In>(byte, each_row);
}

/// The tiling's window is one piece of the mask. It has a thread for each word of each 16 rows of a whole tile.
template <class Op>
__global__ __launch_bounds__(384, 2) void extremum_of_runs(const __grid_constant__ Tiling tiling, RunLists lists,
                                                           typename Op::Word identity) {
  using Word = typename Op::Word;
  using Lane = typename Op::In;
  if (is_closed(tiling.gate)) return;
  const Tile tile(tiling);
  tile.read_ahead();
  const int pitch = tiling.in.pitch;
  const int word = static_cast<int>(threadIdx.x) % tile_words;
  const int first_row = static_cast<int>(threadIdx.x) / tile_words * thread_rows;
  const bool working = first_row < tile.height();
  auto place = static_cast<int>(my_plane(tiling.in) - shared_memory() + first_row * pitch + sizeof(Word) * word);
  asm("" : "+r"(place));  // Or else it is worked out again for each run.
  const std::byte* corner = shared_memory() + place;
  std::byte* out = my_plane(tiling.out) + first_row * tiling.out.pitch + sizeof(Word) * word;
  const auto output = [&](int row) -> Word& { return *reinterpret_cast<Word*>(out + row * tiling.out.pitch); };

#pragma unroll 1
  for (int piece = 0; piece < lists.pieces; ++piece) {
    Patch patch = tile.inputs();
    patch.x += piece % lists.across * lists.width;
    patch.y += piece / lists.across * lists.height;
    tile.load_lanes<Lane>(patch, lists.pieces == 1 ? tile.whole_walk() : Walk{});

    // Between pieces the results wait in the output tile, which leaves the loader its registers.
    typename Op::Value results[thread_rows];
#pragma unroll
    for (int i = 0; i < thread_rows; ++i) results[i] = Op::unpack(piece > 0 && working ? output(i) : identity);

    const int* ends = lists.level_ends + piece * levels;
    std::uint32_t set_cells = lists.few;
    const int count = lists.few != 0 ? __popc(set_cells) : ends[levels - 1];
#pragma unroll 1
    for (int index = 0, level = 0; index < count; ++index) {
      Run run;
      if (lists.few != 0) {
        const int cell = __ffs(static_cast<int>(set_cells)) - 1;
        set_cells &= set_cells - 1;
        run.y = small_quotient(cell, lists.width), run.x = cell - run.y * lists.width, run.z = 0;
      } else {
        run = __ldg(lists.runs + piece * lists.capacity() + index);
        for (; index >= ends[level]; ++level)
          double_rows<Op>(my_plane(tiling.in), pitch, patch.rows - (1 << level) + 1, 1 << level);
      }
      if (working) add_run<Op>(results, corner, pitch, run.x, run.y, run.z);
    }
    __syncthreads();
    if (working) {
#pragma unroll
      for (int i = 0; i < thread_rows; ++i) output(i) = Op::pack(results[i]);
    }
  }
  tile.store<Lane>();
}

/// See `RunLists::few`.
std::uint32_t few_cells_of(const Cells& mask, int few_cells) {
  if (mask.on_gpu || mask.count() > 32) return 0;
  std::uint32_t bits = 0;
  for (int i = 0; i < mask.count(); ++i) bits |= (mask.is_set(i % mask.width, i / mask.width) ? 1U : 0U) << i;
  return std::popcount(bits) <= few_cells ? bits : 0;
}

struct Plan {
  Tiling tiling;
  RunLists lists;
};

/// The widest piece of `mask` that leaves room for a whole tile. Among several pieces, the outputs need room too.
int widest_piece(const Cells& mask, int down, const TileShape& shape, int sample_bytes, const Card& card) {
  const int rows = shape.height + ceil_div(mask.height, down) - 1;
  const auto widest_in = [&](int bytes) {
    return std::min((bytes / rows - 32) / sample_bytes - shape.width, max_piece_side);
  };
  const int room = card.shared_bytes / shape.resident_blocks;
  if (down == 1 && mask.width <= widest_in(room)) return mask.width;
  return std::max(widest_in(room - shape.height * pitch_for(shape.width * sample_bytes)), tile_words);
}

/// Cuts the mask into equal pieces.
Plan plan(const Extremum& job, const Call& call, const ExtremaTuning& tuning) {
  const int sample_bytes = size_of(job.stencil.src.type);
  const int width = tile_words * std::max(4 / sample_bytes, 1);
  const int height = look_up(tuning.run_tile_height, job.stencil.src.channels == 4 ? 0 : job.mask.height);
  TileShape shape{{width, height, height / thread_rows * tile_words}, width, thread_rows};
  shape.rows_per_warp = thread_rows;
  shape.resident_blocks = tuning.run_blocks[sample_bytes];
  const int down = ceil_div(job.mask.height, max_piece_side);
  for (int widest = widest_piece(job.mask, down, shape, sample_bytes, call.card());; widest = ceil_div(widest, 2)) {
    RunLists lists{};
    lists.across = ceil_div(job.mask.width, widest);
    lists.width = ceil_div(job.mask.width, lists.across);
    lists.height = ceil_div(job.mask.height, down);
    lists.pieces = lists.across * down;
    Stencil piece = job.stencil;
    piece.window = {lists.width, lists.height};
    auto tiling = plan_tiles(piece, lanes_for(job), call.card(), shape, [&](Tiling& t) {
      t.in = t.take((t.width + t.window_width) * sample_bytes + 4, t.height + t.window_height - 1);
      t.out = t.take_out(lists.pieces == 1 ? t.in.offset : t.shared_bytes);
      t.spare_at(t.out.offset + t.out.stride * t.planes);
    });
    if (tiling) return {*tiling, lists};
  }
}

/// For a mask on the GPU: lists its runs, and queues the other methods that it may suit. Returns the gate for the runs.
Gate queue_candidates(const Extremum& job, Call& call, const RunLists& lists,
                      bool (*if_full)(const Extremum&, Call&, Gate)) {
  Survey* survey = call.scratch<Survey>(1);
  const auto gate_at = [&](std::size_t offset) { return Gate{advanced(reinterpret_cast<int*>(survey), offset / 4)}; };
  std::optional<Tiling> nested = plan_nested(job, call);
  const bool small =
      std::max(job.mask.width, job.mask.height) <= for_card(extrema_tunings, call.card()).most_nested_full_side;
  const Candidates candidates{.full = !nested || !small, .nested = nested.has_value()};
  launch(call, list_runs, {lists.pieces + 1U, max_piece_side, 0, true}, {call, job.mask}, lists, candidates, survey);
  if (candidates.full && !if_full(job, call, gate_at(offsetof(Survey, full)))) return {};
  if (nested) {
    nested->gate = gate_at(offsetof(Survey, nested));
    run_nested(job, call, *nested, {}, survey != nullptr ? &survey->outline : nullptr);
  }
  return gate_at(offsetof(Survey, other));
}

}  // namespace

bool extremum_by_runs(const Extremum& job, Call& call, bool (*if_full)(const Extremum&, Call&, Gate)) {
  // At worst every other cell starts a run.
  if (!tiles_can_store(job.stencil, lanes_for(job).out) || std::size_t{6} * job.mask.count() >= call.scratch_left())
    return false;
  const ExtremaTuning& tuning = for_card(extrema_tunings, call.card());
  Plan planned = plan(job, call, tuning);
  RunLists& lists = planned.lists;
  lists.few = few_cells_of(job.mask, tuning.few_cells);
  if (lists.few == 0) {
    lists.level_ends = call.scratch<int>(lists.pieces * (levels + lists.capacity()));
    lists.runs = reinterpret_cast<Run*>(advanced(lists.level_ends, lists.pieces * levels));
    if (job.mask.on_gpu)
      planned.tiling.gate = queue_candidates(job, call, lists, if_full);
    else
      launch(call, list_runs, {static_cast<unsigned>(lists.pieces), max_piece_side, 0, true}, {call, job.mask}, lists,
             {}, {});
  }
  dispatch_extremum<std::uint32_t, std::uint64_t>(job, [&]<class T, bool Maximum>() {
    launch_tiles(call, extremum_of_runs<Extrema<T, Maximum>>, planned.tiling, lists, identity_word(job));
  });
  return true;
}

}  // namespace tamis::detail::gpu
