// The CPU's methods for order statistics. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include "cpu/parallel.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail::cpu {

inline constexpr int max_network_side = 25;
inline constexpr int max_network_cells = 128;  ///< For any window but a square's median.
inline constexpr int bit_rows = 8;             ///< The rows that one byte of a bit slice holds.
inline constexpr int count_digits = 10;        ///< Bit slices count cells in this many binary digits.
inline constexpr int long_count_digits = 18;   ///< Or in this many, for the windows of volumes.

/// `rank` is one of the job's `ranks`.
inline TileRanks ranks_of(const Ranking& job, int rank, const ThreadTile& tile, int channel = 0) {
  return TileRanks::of(rank, job.counts, {tile.x, tile.y, tile.item, channel});
}

bool median_of_present(const OfPresent<Ranking>& job, Call& call);
bool median_of_present_by_balance(const OfPresent<Ranking>& job, Call& call);
bool median_of_present_by_bit_slices(const OfPresent<Ranking>& job, Call& call);
bool median_in_strips(const Ranking& job, Call& call);
bool rank_by_network(const Ranking& job, Call& call);
bool rank_by_bit_slices(const Ranking& job, Call& call);
bool rank_by_histograms(const Ranking& job, Call& call);
bool rank_by_sorted_tile(const Ranking& job, Call& call);
bool rank_general(const Ranking& job, Call& call);

}  // namespace tamis::detail::cpu
