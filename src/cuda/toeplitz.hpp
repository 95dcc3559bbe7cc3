// Separable sums of bytes on the integer tensor cores, for correlations and boxes. toeplitz.cu has the idea.
#pragma once

#include <optional>

#include "core/stencil.hpp"
#include "cuda/lane_types.hpp"
#include "cuda/runtime.hpp"
#include "cuda/toeplitz_tuning.hpp"

namespace tamis::detail::gpu {

/// One factor, as whole numbers of up to 16 bits.
struct WholeFactor {
  static constexpr int most_taps = 33;

  std::array<std::uint16_t, most_taps> taps = {};
  int shift = 0;  ///< For a blur: the taps add up to 2^(16 + shift).
};

inline bool toeplitz_takes(const Stencil& stencil, const Call& call) {
  return call.card().architecture >= 80 && size_of(stencil.src.type) == 1 &&
         std::max(stencil.window.width, stencil.window.height) <= WholeFactor::most_taps;
}

/// Exact sums over the divisor, for taps below 256 whose sum along x is at most 257. False if `lanes` will not do.
bool sum_by_toeplitz(const Stencil& stencil, Lanes lanes, const WholeFactor& x, const WholeFactor& y,
                     std::int64_t divisor, Call& call);

/// From u8 lanes to dst's: as it is, or for u8 sharpening the sample at `centre` of each window. Its own roundings move
/// a blur by at most `toeplitz_rounding_error`.
bool blur_by_toeplitz(const Stencil& stencil, const WholeFactor& x, const WholeFactor& y, std::optional<Point> centre,
                      Call& call);
inline constexpr double toeplitz_rounding_error = 0x1p-9 + 0x1p-8;

}  // namespace tamis::detail::gpu
