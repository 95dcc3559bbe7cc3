// The multiply-add loops of correlation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tamis/types.hpp"

namespace tamis::detail::cpu {

/// What a lane, and a weight, is.
enum class Arithmetic : std::uint8_t {
  fractions,  ///< u16: a byte in 256ths, and a weight in 65536ths. Each product is rounded down.
  i16,        ///< Whole sums of bytes that are their own results, such as Sobel's.
  pairs,      ///< Two i16: a sample and the next pixel's, or their weights. One instruction takes both taps.
  i32,
  f32,
  f64,
};

/// A grid of weights in the form that a kernel reads.
struct Taps {
  Arithmetic arithmetic = Arithmetic::f32;
  int across = 0;
  int down = 0;
  std::int64_t step = 0;  ///< The lanes from one tap to the next along a row.
  std::int32_t bias = 0;  ///< What every sum starts from.
  std::vector<std::byte> weights = {};
  bool shares_rows = false;  ///< Whether to make `rows_at_once` rows, so that each load serves them all.
};

inline constexpr int rows_at_once = 2;

/// Makes `count` sums in each row of `out`, of which there are 1 or `rows_at_once`. Overruns every row.
using Correlate = void (*)(const Taps& taps, const std::byte* const* in, std::byte* const* out, std::int64_t count);

Correlate correlator(const Taps& taps);

/// From bytes, or for i8 from the samples plus 128.
void make_fractions(Type type, const std::byte* in, std::byte* out, std::int64_t count);

/// Lane i gets samples i and i + `channels`, which are bytes, i16, or u16 less 32768.
void make_pairs(Type type, const std::byte* in, std::int64_t channels, std::byte* out, std::int64_t count);

}  // namespace tamis::detail::cpu
