// 3x3 and 5x5 windows on images whose rows are aligned, at nearly the speed of a copy.
//
// A thread walks down a strip that is one vector wide. It keeps what the window still needs in registers, and has the
// loads of the next rows in flight. So it spends no instructions on a tile, and never waits for another thread.
#pragma once

#include "cuda/strip.hpp"

namespace tamis::detail::gpu {

/// The bits that say how the pixels of column `x` are aligned.
inline std::uintptr_t places_in(const ConstView& view, std::int64_t x) {
  return (reinterpret_cast<std::uintptr_t>(view.data) + x * view.pixel_bytes()) | view.row_stride |
         (view.batch > 1 ? view.batch_stride : 0);
}

/// Kernels take all bytes alike.
inline Stencil with_bytes_as_u8(Stencil stencil) {
  if (size_of(stencil.src.type) == 1) stencil.src.type = stencil.dst.type = stencil.result = Type::u8;
  return stencil;
}

struct VectorStrips : Strips {
  static constexpr int most_threads = 128;
  static constexpr int rows_in_flight = 4;
  /// A row of a strip at an end of the image lies in shared memory, in the middle of this many bytes.
  static constexpr int slot_bytes = 32;
  static constexpr int end_strips = 3;  ///< The first, and the last two.

  /// Whether dst is like src, with three channels of bytes or else one, and vectors are aligned in both.
  static bool take(const Stencil& stencil);
  /// Whether the image is large enough for them to finish first.
  static bool are_sooner(const Stencil& stencil, const Call& call);

  /// A kernel `is_light` if a row costs it only a few instructions.
  VectorStrips(const Stencil& stencil, const Call& call, int vector_bytes, bool is_light = false);

  [[nodiscard]] Grid grid() const;

  int batch;
  int across;  ///< The strips side by side.
  int rows;    ///< The outputs down each.
  std::uint32_t fill_word;
};

}  // namespace tamis::detail::gpu
