// Shares work among threads.
#pragma once

#include <cstdint>
#include <functional>

#include "core/stencil.hpp"

namespace tamis::detail::cpu {

/// Calls `work(i)` for each i below `count`, on as many threads as `cycles`, a guess at the total, will repay.
void parallel_for(const Call& call, std::int64_t count, double cycles, const std::function<void(std::int64_t)>& work);

/// A part of one image of dst.
struct Tile : Rect {
  std::int64_t item = 0;
};

struct Tiling {
  std::int64_t max_width;         ///< In pixels.
  double cycles;                  ///< For one sample, roughly.
  std::int64_t bytes = 1;         ///< One tile's working memory, roughly. Fewer threads run if all would need too much.
  std::int64_t row_multiple = 1;  ///< Tiles start on multiples of this row, however many threads there are.
  std::int64_t max_height = max_image_side;

  [[nodiscard]] bool fits(const Call& call) const { return static_cast<std::size_t>(bytes) <= call.scratch_left(); }
};

/// Covers dst with tiles: as tall as keeps the threads busy, since each reads its window's height in extra rows.
void for_each_tile(const Call& call, const Stencil& stencil, const Tiling& tiling,
                   const std::function<void(const Tile&)>& work);

/// The width of a tile whose rows have about `samples`, unless the padding would then outweigh the tile or dst is
/// narrower.
std::int64_t tile_width(const Stencil& stencil, std::int64_t samples);

/// The tiling for a method that keeps `rows` padded rows of `lanes`, and spends about `cycles` on a sample.
Tiling ring_tiling(const Stencil& stencil, std::int64_t rows, Type lanes, double cycles);

}  // namespace tamis::detail::cpu
