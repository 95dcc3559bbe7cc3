// The figures that all CPU operations share. Measured on an AMD EPYC (Zen 3).
#pragma once

#include <cstddef>
#include <cstdint>

namespace tamis::detail::cpu::tuning {

/// Waking a thread takes tens of microseconds, so each must get more than that to do.
inline constexpr double cycles_per_thread = 150'000;
inline constexpr std::int64_t tiles_per_thread = 8;
/// The most work in a tile of a call that has a watcher.
inline constexpr double cycles_per_poll = 3e8;

/// Long rows stream so much better from memory that it pays to let a ring of them outgrow the first-level cache, though
/// not the second.
inline constexpr std::int64_t ring_bytes = 384 << 10;
inline constexpr std::int64_t least_ring_row_bytes = 4 << 10;
inline constexpr std::int64_t most_ring_row_bytes = 18 << 10;
/// A box of floats takes many passes over each row, which gain more from the first-level cache.
inline constexpr std::int64_t most_float_box_row_bytes = 6 << 10;

/// Reading a row asks for this much of the next one. Kernels ask for the rest, and for as many rows as they make at
/// once. A strip asks this far ahead in its own rows.
inline constexpr std::int64_t bytes_to_prefetch_at_once = 512;
inline constexpr int rows_to_look_ahead = 4;

/// If the rows of a rectangular window would take more than this, it is faster to load them again than to keep them.
inline constexpr std::int64_t most_column_ring_bytes = 4 << 20;

/// What one thread may take, whatever the scratch bound, for a rank or a transform that would otherwise take hours.
inline constexpr std::int64_t most_bytes_for_a_lone_thread = 256 << 20;

/// A mask's ring of rows may take this much, even if that leaves no room for some threads.
inline constexpr std::int64_t least_bytes_to_scatter = 2 << 20;

/// Each row costs about 60 ns to start. Up to this length it is quicker to fold images into the channels of one, or up
/// to this many pixels if they must be moved one by one.
inline constexpr std::int64_t most_row_bytes_to_fold = 256;
inline constexpr std::int64_t most_pixels_to_fold = 48;
/// For images, from a Zen 5, the first is higher. Their widths have further limits.
inline constexpr std::int64_t most_image_row_bytes_to_fold = 384;
inline constexpr std::int64_t most_width_to_fold = 128;
inline constexpr std::int64_t most_samples_to_fold_for_strips = 96;   ///< For a window of up to 5x5.
inline constexpr std::int64_t most_samples_to_fold_and_enlarge = 32;  ///< For a step up a pyramid.
inline constexpr std::int64_t most_width_to_fold_a_few = 24;
inline constexpr std::int64_t least_folded_group = 8;
inline constexpr std::int64_t least_folded_band = 80;
/// The length that a folded row should have; the least that repays a job's set-up; and the most that a folded image may
/// take with its border.
inline constexpr std::int64_t folded_row_bytes = 2 << 10;
inline constexpr std::int64_t least_folded_bytes = 48 << 10;
inline constexpr double most_folded_bytes = 1 << 20;
/// For a volume, the most working memory of one thread; and the bytes of a row that take as long as it does to start
/// one.
inline constexpr double most_folded_volume_bytes = 10 << 20;
inline constexpr double row_start_in_bytes = 160;

/// Strips stage small images side by side, up to a row this long. More of them would crowd the cache's sets. From a
/// Zen 5, as are the widths from which that beats folding: for pixels that are transposed in registers, and for others.
inline constexpr std::int64_t side_by_side_row_bytes = 2 << 10;
inline constexpr std::int64_t most_images_side_by_side = 16;
inline constexpr std::int64_t most_height_side_by_side = 512;
inline constexpr std::int64_t least_width_to_beat_a_quick_fold = 24;
inline constexpr std::int64_t least_samples_to_beat_a_quick_fold = 32;
inline constexpr std::int64_t least_width_to_beat_a_slow_fold = 12;

/// A band of a volume that lies between two passes should stay in the last-level cache, and be reused: fresh memory
/// costs as much as a pass. The size is an estimate.
inline constexpr double volume_band_bytes = 6 << 20;

/// An output this large will have left the cache before anyone reads it, so it is written past the cache.
inline constexpr std::size_t least_bytes_to_stream = 7 << 20;
/// What is made on the stack before it goes there.
inline constexpr std::int64_t streamed_piece_bytes = 2048;
/// Nothing streams for several rows at once, if they are a multiple of this apart: loads from a src that is laid out
/// alike then wait for those stores, and a call takes five times as long. Zen 5, which has AVX-512, shows none of it.
inline constexpr std::int64_t crowded_stride = 2048;

}  // namespace tamis::detail::cpu::tuning
