// How a call is cut into tiles, one to a block, and where each lies in shared memory.
//
// A kernel sees a tile as planes of one channel each, whose first sample is the first cell of the first output's
// window. So it never meets a border, an anchor, a channel or a misaligned row: tile.cuh deals with all of those.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "core/stencil.hpp"
#include "core/tuning.hpp"
#include "cuda/divider.hpp"
#include "cuda/lane_types.hpp"
#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// The most threads that a tile's block has, over all its planes.
inline constexpr int max_tile_threads = 512;

/// Equally shaped planes in shared memory. All in bytes, and multiples of 16.
struct Planes {
  int offset = 0;
  int pitch = 0;
  int stride = 0;
};

/// An odd number of 16-byte vectors, so that threads on consecutive rows use different banks.
constexpr int pitch_for(int row_bytes) { return (ceil_div(row_bytes, 16) | 1) * 16; }

/// Shares a grid among a block's threads so that each stays in its column, and addresses need only be stepped.
struct Walk {
  static constexpr int bits = 20;
  int columns;
  int across;      ///< The threads on a row.
  int row_step;    ///< The rows that the block covers at once.
  int reciprocal;  ///< Of `across`, in fixed point and rounded up.
};

/// A tile's size, and what its kernel demands of any other size that the planner may choose.
struct TileShape : TileSize {
  int width_step;  ///< A small image gets smaller tiles, whose sides are multiples of these.
  int height_step;
  int max_threads = max_tile_threads;
  bool transposed = false;  ///< The kernel writes dst(y, x).
  int rows_per_warp = 0;    ///< For a kernel that needs a warp for every so many rows, and no more.
  /// Two blocks on a multiprocessor, of which one loads while the other computes, are usually worth a smaller tile.
  int resident_blocks = 2;
  int outputs_per_thread = 0;  ///< A small image's tiles keep this many, or else their idle threads hold others up.
};

/// An image as the loader sees it.
struct TileSource {
  TileSource() = default;
  explicit TileSource(ConstView view, Border border = Border::replicate, double border_value = 0);

  /// One slice of a volume, as the only image of a batch. If it is null, it lies beyond a constant border.
  [[nodiscard]] TAMIS_HD TileSource slice_at(const std::byte* slice) const {
    TileSource source = *this;
    source.data = slice;
    source.batch_stride = 0;
    if (slice == nullptr) source.width = 0, source.border = Border::constant;
    return source;
  }

  const std::byte* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t batch_stride;
  int width;
  int height;
  int channels;
  Border border;
  Border border_y;  ///< The same, except in a volume.
  Type type;
  std::uint32_t fill[2];  ///< Samples of the constant border. As one 64-bit word, it costs kernels uniform registers.
  double fill_value;
};

/// Blocks start in reading order. Each asks the L2 cache for its share of rows that later blocks will read, which keeps
/// memory busy while blocks compute, and shortens their wait for a tile.
struct ReadAhead {
  std::uintptr_t first;  ///< Where the first tile's share begins.
  std::uintptr_t begin;  ///< The part of src that may be asked for.
  std::uintptr_t end;
  unsigned share;  ///< In bytes; 0 for none.
};

/// The first parameter of every tiled kernel.
struct Tiling {
  TileSource src;
  View dst;
  Point origin;
  int window_width;
  int window_height;
  int width;  ///< A whole tile's size, in outputs.
  int height;
  int total_width;  ///< The size of all tiles together. That is dst's, turned back if the tiling is transposed.
  int total_height;
  bool transposed;
  Lanes lanes;
  bool recodes_in;   ///< Whether samples are other bits in their lanes.
  bool recodes_out;  ///< Whether results are keys that must become samples.
  bool plain_store;  ///< As in the `Stencil`, with the next two and `epilogue`,
  Type result;       ///< but this is the lane's type if that holds values.
  Rounding rounding;
  bool subtracts_bytes;  ///< The store is a difference of u8 or bool images.
  bool skips_alpha;      ///< The last of four planes is computed, but not stored.
  int sample_bytes;      ///< The size of a result.
  int threads;           ///< For each plane.
  int planes;            ///< The channels that one block takes: all of 3 or 4, or else 1.
  int groups;            ///< The blocks that share a tile's channels: 1, or else one for each.
  Divider by_groups;
  Planes in;
  Planes out;
  int spare;  ///< The offset of room for another `out`, which is free once the kernel has computed.
  int shared_bytes;
  Gate gate;
  ReadAhead ahead;
  // Most tiles are whole and inside the image. What they would all work out is worked out here, once.
  Walk load_walk;
  Walk store_walk;  ///< Has no columns unless results go to dst as they are, in aligned vectors.
  int inner_left;   ///< A tile whose first output lies in this rectangle reads nothing beyond the image.
  int inner_top;
  unsigned inner_width;
  unsigned inner_height;
  std::int64_t first_row;  ///< The grid's first row of tiles and first image, when one grid cannot hold them all.
  std::int64_t first_item;
  Epilogue epilogue;

  /// Planes of `rows` rows at `offset`, or after all that is taken so far.
  Planes take(int row_bytes, int rows, std::optional<int> offset = {});
  /// `bytes` for the whole block, after all that is taken so far.
  int take_bytes(int bytes);

  /// The usual layout: `in` with room for `extra_columns` that are read but not used, and then `out`.
  void take_in_and_out(int extra_columns = 0);
  Planes take_out(std::optional<int> offset = {});
  /// Sets `spare` to a place whose contents are dead by then, and extends the latest region if it is too small.
  void spare_at(int offset);

  [[nodiscard]] TAMIS_HD std::int64_t columns_of_tiles() const { return ceil_div(std::int64_t{total_width}, width); }
  [[nodiscard]] TAMIS_HD std::int64_t rows_of_tiles() const { return ceil_div(std::int64_t{total_height}, height); }
};

/// Whether the epilogue of results in such a lane computes in doubles, not floats. In u64 lanes it can also be exact.
TAMIS_HD constexpr bool finishes_in_doubles(Type lane) { return lane == Type::u32 || size_of(lane) == 8; }

/// Whether results in `lane` go into dst as they are, once keys have become samples.
inline bool stores_plainly(const Stencil& stencil, Type lane) {
  return stencil.has_plain_store() && (holds_keys(lane) || lane == stencil.result);
}

/// Whether `Tile::store` can do what the stencil asks with results in `lane`.
inline bool tiles_can_store(const Stencil& stencil, Type lane) {
  if (stencil.has_plain_store()) return true;
  const Epilogue& epilogue = stencil.epilogue;
  if (lane != stencil.result && !holds_keys(lane)) return false;  // Nothing would round them to `result`.
  if (finishes_in_doubles(lane))
    return lane == Type::u64 || precision_for(stencil.result, epilogue, stencil.dst.type) != Precision::i128;
  return fits_f32(stencil.result) && (!epilogue.reads_other() || fits_f32(epilogue.other.type));
}

/// For a large batch of images that each leave most of a tile empty: as few threads as have `outputs_each`, since idle
/// ones would keep other blocks out.
TileShape with_busy_threads(TileShape shape, const Stencil& stencil, const Card& card, int outputs_each);

/// A tiling with nothing laid out yet.
Tiling start_tiling(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape, int planes);

/// Cuts `stencil` into tiles, for which `lay_out(tiling)` takes shared memory. Empty if the card has too little.
std::optional<Tiling> plan_tiles(const Stencil& stencil, Lanes lanes, const Card& card, TileShape shape,
                                 const std::function<void(Tiling&)>& lay_out);

/// Queues `kernel(tiling, arguments...)` for every tile, in as many grids as that takes.
template <class... Parameters>
void launch_tiles(const Call& call, void (*kernel)(Tiling, Parameters...), Tiling tiling,
                  const std::type_identity_t<Parameters>&... arguments) {
  constexpr std::int64_t most = 65'535;
  const std::int64_t rows = tiling.rows_of_tiles();
  for (tiling.first_item = 0; tiling.first_item < tiling.dst.batch; tiling.first_item += most) {
    for (tiling.first_row = 0; tiling.first_row < rows; tiling.first_row += most) {
      const dim3 blocks(tiling.columns_of_tiles() * tiling.groups, std::min(most, rows - tiling.first_row),
                        std::min(most, tiling.dst.batch - tiling.first_item));
      launch(call, kernel,
             {blocks, dim3(tiling.threads, tiling.planes), tiling.shared_bytes, tiling.gate.flag != nullptr}, tiling,
             arguments...);
    }
  }
}

}  // namespace tamis::detail::gpu
