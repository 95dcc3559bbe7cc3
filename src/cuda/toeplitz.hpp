// Separable sums of integers on the integer tensor cores, for correlations and boxes. toeplitz.cu has the idea.
#pragma once

#include <optional>

#include "core/stencil.hpp"
#include "cuda/lane_types.hpp"
#include "cuda/runtime.hpp"
#include "cuda/toeplitz_tuning.hpp"

namespace tamis::detail::gpu {

inline constexpr int most_toeplitz_taps = 33;
inline constexpr int most_toeplitz_blur_taps = 129;  ///< For float weights on the host.

/// One factor, as whole numbers of up to 16 bits.
struct WholeFactor {
  std::array<std::uint16_t, most_toeplitz_blur_taps> taps = {};
  int shift = 0;  ///< For a blur: the taps add up to 2^(16 + shift).
};

/// A matrix's rows are shifts of each other, so it is kept as the word of four digits that starts at each tap, from
/// `first_tap` on. Along x those are neighbours; along y they are two pairs, 8 apart, as a lane's sums along x are.
template <int Taps = most_toeplitz_taps>
struct alignas(16) ToeplitzMatrices {
  static constexpr int first_tap = -16;
  static constexpr int places = Taps + 31;

  ToeplitzMatrices() = default;
  ToeplitzMatrices(const WholeFactor& x, const WholeFactor& y) : shift_x(x.shift), shift_y(y.shift) {
    for (int place = 0; place < places; ++place) fill(place, x, y);
  }

  TAMIS_HD void fill(int place, const WholeFactor& x, const WholeFactor& y) {
    const auto fill_one = [&](auto& words, const WholeFactor& factor, int second_pair) {
      std::uint32_t low = 0;
      std::uint32_t high = 0;
      for (int byte = 0; byte < 4; ++byte) {
        const unsigned tap = first_tap + place + byte % 2 + byte / 2 * second_pair;
        const std::uint32_t weight = tap < Taps ? factor.taps[tap] : 0;
        low |= weight % 256 << 8 * byte, high |= weight / 256 << 8 * byte;
      }
      words[0][place] = low, words[1][place] = high;
    };
    fill_one(along_x, x, 2);
    fill_one(along_y, y, 8);
  }

  std::uint32_t along_x[2][places];
  std::uint32_t along_y[2][places];
  int shift_x;
  int shift_y;
};

/// Factors on the host, or else their matrices on the GPU and behind a gate.
struct ToeplitzFactors {
  WholeFactor x = {};
  WholeFactor y = {};
  const ToeplitzMatrices<>* on_gpu = nullptr;
  Gate gate = {};
};

inline bool toeplitz_takes(const Stencil& stencil, const Call& call, int most_taps = most_toeplitz_taps) {
  return call.card().architecture >= 80 && !is_float(stencil.src.type) && size_of(stencil.src.type) <= 2 &&
         std::max(stencil.window.width, stencil.window.height) <= most_taps;
}

/// Exact sums over the divisor, for taps below 256 whose sum along x is at most 257. False if `lanes` will not do.
bool sum_by_toeplitz(const Stencil& stencil, Lanes lanes, const WholeFactor& x, const WholeFactor& y,
                     std::int64_t divisor, Call& call);

/// From u8 lanes to an integer `lane`: as it is, or for u8 sharpening the sample at `centre` of each window. Its own
/// roundings move a blur by at most `toeplitz_rounding_error`.
bool blur_by_toeplitz(const Stencil& stencil, Type lane, const ToeplitzFactors& factors, std::optional<Point> centre,
                      Call& call);
inline constexpr double toeplitz_rounding_error = 0x1p-9 + 0x1p-15;

}  // namespace tamis::detail::gpu
