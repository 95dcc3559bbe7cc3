// The methods `whole` and `whole_nested`, for a batch of tiny images, whose halos would be as large as they are.
//
// Each image is seen as one row of a tile, so there is no halo. For a separable window, a kernel takes its columns into
// the planes `between`, and then its rows. Neighbouring threads should take different images, which start in different
// banks.
#pragma once

#include "core/cells.hpp"
#include "cuda/tiling.hpp"

namespace tamis::detail::gpu {

/// Where a mosaic has a method for which `bytes_are_quick`, only the smallest images of bytes are preferred.
Fit fit_whole(const Stencil& stencil, const Call& call, bool bytes_are_quick);

struct WholeImages {
  static constexpr int threads = 256;

  Tiling tiling;    ///< Its `out` lies over its `in`.
  Planes between;   ///< Of `in`'s lanes.
  int extra_bytes;  ///< The offset of those that were asked for.
};

/// How many images give each of a block's threads a line.
int images_for_lines(const Stencil& stencil);

/// For tiles of up to so many `images`.
std::optional<WholeImages> plan_whole(const Stencil& stencil, Lanes lanes, const Call& call, int images,
                                      int extra_bytes = 0);

/// A box, or a separable kernel whose weights are on the host, and which floats hold.
struct FactoredSum {
  static constexpr int most_taps = 64;

  Stencil stencil;
  Cells along_x;
  Cells along_y;
  std::int64_t divisor;
  double greatest_sum;  ///< In magnitude, if it must be exact; else 0.
};

inline Fit fit_whole_sums(const Stencil& stencil, const Call& call) {
  const bool has_room = std::max(stencil.window.width, stencil.window.height) <= FactoredSum::most_taps;
  return has_room ? fit_whole(stencil, call, true) : Fit::unable;
}

bool sum_whole_images(const FactoredSum& sum, Call& call);

}  // namespace tamis::detail::gpu
