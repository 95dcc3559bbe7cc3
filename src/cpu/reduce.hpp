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

/// sums[i] += more[i] - fewer[i], overrunning.
using Slide = void (*)(const std::byte* more, const std::byte* fewer, std::byte* sums, std::int64_t bytes);

/// For u16, i32 or f64.
Slide slider(Type lanes);

/// The sums of each `width` pixels along a row, of `pixel` lanes each. It overruns both rows, and starts that many
/// pixels and a cache line before them, where both must have zeros at first.
using RunSums = void (*)(const std::byte* in, std::int64_t pixel, std::int64_t width, std::byte* out,
                         std::int64_t count);

/// For i32, or whole numbers in f64.
RunSums sum_runner(Type lanes, std::int64_t pixel);

}  // namespace tamis::detail::cpu
