// When the CPU correlates in strips or by FFT, and in what blocks. Measured on an AMD EPYC (Zen 4).
#pragma once

#include <cmath>

#include "tamis/types.hpp"

namespace tamis::detail::cpu::correlate_tuning {

/// The widest windows for strips, which convert each sample once for each column. A full kernel with few vector
/// registers is limited by loading its weights. Measured on an Intel Xeon (Ice Lake).
inline constexpr int most_separable_strip_width = 5;
constexpr int most_full_strip_width(bool has_avx512) { return has_avx512 ? 7 : 3; }

/// The rows between a long separable kernel's passes should stay in the second-level cache. Measured on a Zen 5.
inline constexpr std::int64_t most_separable_ring_bytes = 640 << 10;

/// With fewer taps than this, a direct method always wins.
inline constexpr int least_fft_taps = 100;

/// The taps that take as long as correlating a complex plane of `bytes`, which slows as it outgrows the cache.
inline double fft_taps(Size plane, std::int64_t bytes) {
  const auto area = static_cast<double>(plane.area());
  return area * 16 * std::log2(area) * (1 + 0.1 * std::max(std::log2(bytes / 0x1p18), 0.0));
}

}  // namespace tamis::detail::cpu::correlate_tuning
