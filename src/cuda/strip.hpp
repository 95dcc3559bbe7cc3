// Strips are mainly for small jobs, whose time is latency rather than throughput.
//
// A launch takes about 10 microseconds from call to completion, and a tile's set-up, its separate path for the frame
// and its long parameters add 3 more. So here a thread reads a short column of one channel straight from the image, in
// 32-bit arithmetic and in one round of loads. Those are the same at the edge as inside, except in wide_strip.cuh.
#pragma once

#include <algorithm>

#include "core/stencil.hpp"
#include "cuda/runtime.hpp"
#include "cuda/tuning.hpp"

namespace tamis::detail::gpu {

/// One axis of the border. Within an image's side of the edge, every border is a straight line.
struct BorderLine {
  static constexpr int most_size = 1 << 28;

  BorderLine(std::int64_t origin, std::int64_t size, Border border);

  int origin;
  int size;
  int slope;
  int before;
  int after;

  [[nodiscard]] TAMIS_HD bool outside(int place) const {
    return static_cast<unsigned>(origin + place) >= static_cast<unsigned>(size);
  }
  /// The index in src for `place`, which counts from the first cell of the first window. Always inside the image.
  [[nodiscard]] TAMIS_HD int index(int place) const {
    const int at = origin + place;
    const int beyond = slope * at + (at < 0 ? before : after);
    const int mapped = outside(place) ? beyond : at;
    return std::max(std::min(mapped, size - 1), 0);
  }
};

/// A `Stencil` as the strip kernels see it.
struct Strips {
  /// Whether strips of `rows` rows can read for the stencil: src has a tuned type and 32-bit strides, dst has that many
  /// rows, and a window crosses an edge at most once.
  static bool can_read(const Stencil& stencil, int rows);
  /// Whether they can also write for it: the store is plain, and dst has such a type, or i32, and such strides.
  static bool can_write(const Stencil& stencil, int rows);

  explicit Strips(const Stencil& stencil);

  const std::byte* src;
  std::byte* dst;
  std::ptrdiff_t src_batch_stride;
  std::ptrdiff_t dst_batch_stride;
  int src_row_stride;
  int dst_row_stride;
  BorderLine along_x;
  BorderLine along_y;
  int width;  ///< The size of dst.
  int height;
  int channels;  ///< How many a pixel has.
  int written;   ///< How many of those are filtered.
  int window_width;
  int window_height;
  float fill;
  bool filled;  ///< The border is the constant `fill`.
};

/// Strips for 3x3 and 5x5 windows, with no shared memory.
namespace strips {

inline constexpr int max_threads = 256;
inline constexpr int rows = 4;
/// The outputs across a warp of narrow strips, and across one wide strip.
constexpr int narrow_width(int side) { return 33 - side; }
constexpr int wide_columns(int sample_bytes) { return sample_bytes == 4 ? 2 : 4; }

bool take(const Stencil& stencil);
/// Whether the image is large enough for wide strips, and has the channels, anchor and aligned rows that they need.
bool go_wide(const Stencil& stencil, const Call& call, bool separable);
/// Whether strips finish before tiles would.
bool are_sooner(const Stencil& stencil, const Call& call, const StripLimits& limits, bool separable = true);
Grid narrow_grid(const Stencil& stencil, const Call& call);
Grid wide_grid(const Stencil& stencil, const Call& call, int strip_rows = rows);

}  // namespace strips

/// For any window up to `max_side` on a small image: strips fill a small tile in shared memory.
namespace small_tiles {

inline constexpr int width = 32;
inline constexpr int height = 16;
inline constexpr int max_side = 32;
inline constexpr int strip_rows = 8;
inline constexpr int max_threads = (width + max_side) * (height + max_side) / strip_rows;

bool take(const Stencil& stencil);
Grid grid(const Stencil& stencil);

}  // namespace small_tiles

inline bool has_at_most(const Stencil& stencil, const Call& call, Load load) {
  return output_count(stencil) <= load * call.card().multiprocessors;
}

inline bool wastes_a_tile(const Stencil& stencil, const Call& call) {
  return stencil.dst.size.area() <= for_card(shared_tunings, call.card()).most_pixels_to_waste_a_tile;
}

}  // namespace tamis::detail::gpu
