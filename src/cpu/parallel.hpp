// Shares work among threads.
#pragma once

#include <cstdint>
#include <functional>

#include "core/call.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::cpu {

/// The most threads that the call may use.
int thread_limit(const Call& call);
/// How many of them work of about this many cycles will repay.
int threads_for(const Call& call, double cycles);

/// `cycles`, or fewer, so that no more threads run than the scratch bound has room for if each takes `bytes`.
double affordable_cycles(const Call& call, double cycles, double bytes);

/// Calls `work(i)` for each i below `count`, on as many threads as `cycles`, a guess at the total, will repay.
void parallel_for(const Call& call, std::int64_t count, double cycles, const std::function<void(std::int64_t)>& work);

/// A part of one image of dst, which one thread computes row by row.
struct ThreadTile : Rect {
  std::int64_t item = 0;
};

/// Where a tile's short rows lie in staged ones. Those of the same tile in the next images may follow, evenly spaced.
struct Staging {
  std::int64_t offset;  ///< In bytes, as is the step.
  std::int64_t images = 1;
  std::int64_t step = 0;
};

struct ThreadTiling {
  std::int64_t max_width;         ///< In pixels.
  double cycles;                  ///< For one sample, roughly.
  std::int64_t bytes = 1;         ///< One tile's working memory, roughly. Fewer threads run if all would need too much.
  std::int64_t row_multiple = 1;  ///< Tiles start on multiples of this row, however many threads there are.
  std::int64_t max_height = max_image_side;
};

/// Covers dst with tiles: as tall as keeps the threads busy, since each reads its window's height in extra rows.
void for_each_tile(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                   const std::function<void(const ThreadTile&)>& work);

/// The same, unless even one tile's working memory would break the scratch bound. Then it returns false.
bool for_each_tile_if_room(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                           const std::function<void(const ThreadTile&)>& work);
/// The same, but one thread may exceed the bound, up to `most_bytes_for_a_lone_thread`.
bool for_each_tile_if_one_fits(const Call& call, const Stencil& stencil, const ThreadTiling& tiling,
                               const std::function<void(const ThreadTile&)>& work);

/// The width of a tile whose rows have about `samples`, unless the padding would then outweigh the tile or dst is
/// narrower.
std::int64_t tile_width(const Stencil& stencil, std::int64_t samples);

/// The tiling for a method that keeps `rows` padded rows with `sample_bytes` for each sample, and spends about `cycles`
/// on a sample.
ThreadTiling ring_tiling(const Stencil& stencil, std::int64_t rows, int sample_bytes, double cycles,
                         std::int64_t most_row_bytes = INT64_MAX);

}  // namespace tamis::detail::cpu
