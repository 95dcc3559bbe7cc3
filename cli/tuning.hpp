// The sizes of parts, and the figures that choose between CPU and GPU. None depends on a clock, so a command gives the
// same bits on every run.
#pragma once

#include <cstdint>

namespace tamis::cli::tuning {

/// The bytes of a part of the widest picture in a chain.
constexpr std::int64_t cpu_part_bytes = 8 << 20;
constexpr std::int64_t gpu_part_bytes = 64 << 20;
constexpr std::int64_t least_part_bytes = 4 << 10;
/// About this many parts' worth are held at once: one being read, filtered and written, and their codecs' own.
constexpr std::int64_t parts_held = 8;
/// A part is at least this many times as long as its halos together, and this many tiles wide.
constexpr std::int64_t halos_per_part = 4;
constexpr std::int64_t least_tiles_across = 4;
/// A file that a flag names is decoded once for all inputs, if it is no larger than this.
constexpr std::int64_t most_held_bytes = 64 << 20;

/// Nanoseconds that one core takes, roughly, by the table in docs/cpu.md.
constexpr double per_sample = 0.5;
constexpr double per_tap = 0.03;
constexpr double per_bilateral_cell = 0.25;
constexpr double per_variance = 3;
constexpr double per_distance = 4;
constexpr double per_large_rank = 20;
constexpr std::int64_t most_small_rank_cells = 49;
/// The same for the steps on regions, as estimates.
constexpr double per_area = 3;
constexpr double per_landscape = 40;

/// Starting CUDA took 0.21 s on an H100. Twice that leaves room for the roughness of the figures above.
constexpr double gpu_start_nanoseconds = 0.42e9;
/// A guess, at 5 GB/s to or from pageable memory.
constexpr double per_byte_moved = 0.2;

}  // namespace tamis::cli::tuning
