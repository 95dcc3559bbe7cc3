// 3x3 and 5x5 windows on batches of small images, and on many channels.
//
// As in vector_strip.hpp, a thread walks down a strip, but one of four samples. It has its own place for each column of
// their windows, so no thread is special at an edge, and a warp may span several images.
#pragma once

#include "cuda/divider.hpp"
#include "cuda/vector_strip.hpp"

namespace tamis::detail::gpu {

struct QuadStrips : Strips {
  static constexpr int threads = VectorStrips::most_threads;

  /// Whether dst is like src, and quads are aligned in both.
  static bool take(const Stencil& stencil);
  /// Whether the shape suits no other strip or tile.
  static bool are_sooner(const Stencil& stencil, const Call& call);
  /// Whether a quad may span two pixels of several channels.
  static bool are_split(const Stencil& stencil) { return stencil.src.channels > 1 && stencil.src.channels % 4 != 0; }

  explicit QuadStrips(const Stencil& stencil);

  [[nodiscard]] Grid grid() const { return {ceil_div(count, unsigned{threads}), threads, 0, true}; }

  int rows;        ///< The outputs down each strip.
  Divider across;  ///< By the strips side by side,
  Divider down;    ///< and above each other, in one image.
  Divider pixel;   ///< By its samples.
  std::uint32_t count;
  std::uint32_t fill_word;
};

}  // namespace tamis::detail::gpu
