// Exact sums of 32-bit and 64-bit integers that no lane holds, from the sums of their low and of their high halves.
// Under large weights, the halves of 64 bits are halved again.
#pragma once

#include <functional>

#include "core/call.hpp"
#include "core/stencil.hpp"
#include "cuda/lane_types.hpp"

namespace tamis::detail::gpu {

/// Doubles hold the sums of 32 bits, and those of 16, if the magnitudes of the weights add up to less than these.
inline constexpr double magnitude_for_words = wide_sum_limit / 0x1p32;
inline constexpr double magnitude_for_shorts = wide_sum_limit / 0x1p16;

inline bool halves_take(const Stencil& stencil, double magnitude) {
  return is_long_integer(stencil.src.type) && magnitude < magnitude_for_shorts;
}

/// Whether such weights get parts of 32 bits, not 16.
inline bool halves_are_words(Type type, double magnitude) {
  return size_of(type) == 8 && magnitude < magnitude_for_words;
}

/// `sum(part)` runs the job, with no divisor, on a stencil from such a part of each sample to doubles.
void sum_by_halves(Call& call, const Stencil& stencil, double magnitude, std::int64_t divisor,
                   const std::function<void(const Stencil& part)>& sum);

}  // namespace tamis::detail::gpu
