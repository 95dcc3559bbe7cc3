// The GPU's methods for order statistics. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "core/depth.hpp"
#include "cuda/runtime.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail::gpu {

/// Whether all the slices of each window are the same image, as they are on a line.
inline bool has_equal_slices(const Stencil& stencil) {
  const Depth depth = Depth::of(stencil);
  return stencil.depth != nullptr && depth.src_slices == 1 && depth.border_y == stencil.border &&
         depth.border_z != Border::constant && depth.border_z != Border::ignore;
}

constexpr int max_network_side_for(int sample_bytes) { return sample_bytes == 8 ? 9 : sample_bytes == 4 ? 14 : 15; }
inline constexpr int max_float_network_side = 11;  ///< For samples that stay floats.
inline constexpr int max_sorted_cells = 16;
/// In volumes, where it is a ball of radius 2, and for 64 bits, which on images have no bit slices.
inline constexpr int max_cells_in_a_long_sort = 33;
inline constexpr int max_sliced_cells = 225;  ///< As many as there are registers for.
inline constexpr int max_sliced_cells_in_depth = 1536;
inline constexpr int max_listed_side = 32;  ///< A warp lists a mask's cells, and a bit slice has 32 rows to spare.
inline constexpr Size most_threshold_window{49, 33};

/// A median of three along rows walks down the strips of a 3x3.
inline Stencil as_a_square(Stencil stencil) {
  if (stencil.window == Size{3, 1}) stencil.window.height = 3, --stencil.origin.y;
  return stencil;
}

template <class Frame>
bool median_in_vectors(const Ranking& job, Call& call);
bool median_in_strips(const Ranking& job, Call& call);
bool median_by_network(const Ranking& job, Call& call);
bool median_of_cubes(const Ranking& job, Call& call);
bool rank_by_sorting(const Ranking& job, Call& call);
bool rank_by_bit_slices(const Ranking& job, Call& call);
bool rank_by_thresholds(const Ranking& job, Call& call);
bool rank_by_sorted_tile(const Ranking& job, Call& call);
bool rank_by_bisection(const Ranking& job, Call& call);
bool median_of_present_by_bit_slices(const OfPresent<Ranking>& job, Call& call);
bool median_of_present_by_thresholds(const OfPresent<Ranking>& job, Call& call);
bool median_of_present(const OfPresent<Ranking>& job, Call& call);
bool rank_general(const Ranking& job, Call& call);

}  // namespace tamis::detail::gpu
