// The loops of correlation over buffered rows.
#pragma once

#include "cpu/taps.hpp"

namespace tamis::detail::cpu {

inline constexpr int rows_at_once = 4;

/// Makes `count` sums in each row of `out`. Overruns every row.
using Correlate = void (*)(const Taps& taps, const std::byte* const* in, std::byte* const* out, std::int64_t count);

/// For 1 row, or for `rows_at_once` if the taps are at most one fewer down.
Correlate correlator(const Taps& taps, int rows);

/// From bytes, or for i8 from the samples plus 128.
void make_fractions(Type type, const std::byte* in, std::byte* out, std::int64_t count);

/// Lane i gets samples i and i + `channels`, which are bytes, i16, or u16 less 32768.
void make_pairs(Type type, const std::byte* in, std::int64_t channels, std::byte* out, std::int64_t count);
/// The same in place, for samples that are in i32 lanes.
void pair_up_lanes(Type type, std::byte* row, std::int64_t channels, std::int64_t count);

}  // namespace tamis::detail::cpu
