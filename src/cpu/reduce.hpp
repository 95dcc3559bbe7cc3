// Combines rows lane by lane: the one kernel under box filters and morphology.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tamis/types.hpp"

namespace tamis::detail::cpu {

enum class Reduction : std::uint8_t { sum, minimum, maximum };

/// out[i] = rows[0][i] op rows[1][i] op ..., overrunning all of them. `out` may be one of the rows.
using Reduce = void (*)(std::span<const std::byte* const> rows, std::byte* out, std::int64_t bytes);

/// Sums are of u16, i32, f32 or f64; extrema of keys.
Reduce reducer(Reduction reduction, Type lanes);

/// out[i] = sums[i] + more[i] - fewer[i], in order and overrunning. `sums` may be `out`, or trail it by 64 bytes or
/// more.
using Slide = void (*)(const std::byte* sums, const std::byte* more, const std::byte* fewer, std::byte* out,
                       std::int64_t bytes);

/// For u16 or i32.
Slide slider(Type lanes);

}  // namespace tamis::detail::cpu
