// The figures that all CPU operations share. Measured on an AMD EPYC (Zen 3).
#pragma once

#include <cstddef>
#include <cstdint>

namespace tamis::detail::cpu::tuning {

/// Waking a thread takes tens of microseconds, so each must get more than that to do.
inline constexpr double cycles_per_thread = 150'000;
inline constexpr std::int64_t tiles_per_thread = 8;

/// Long rows stream so much better from memory that it pays to let a ring of them outgrow the first-level cache, though
/// not the second.
inline constexpr std::int64_t ring_bytes = 384 << 10;
inline constexpr std::int64_t least_ring_row_bytes = 4 << 10;
inline constexpr std::int64_t most_ring_row_bytes = 18 << 10;

/// With larger tables of chords than this, it is faster to keep one row's and add each chord to its own result.
inline constexpr std::int64_t most_chord_table_bytes = 2 << 20;

/// An output this large will have left the cache before anyone reads it, so it is written past the cache.
inline constexpr std::size_t least_bytes_to_stream = 8 << 20;

}  // namespace tamis::detail::cpu::tuning
