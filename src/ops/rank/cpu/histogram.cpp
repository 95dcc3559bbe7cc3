// Large rectangles of bytes, at a cost that does not depend on the window (Perreault and Hebert).
//
// Each column keeps a histogram of its high four bits, and for each of those one of the low four. A window's histogram
// gains one column and loses one; a low one catches up only when it is asked for. All are cumulative, so finding a
// rank is one comparison.
#include <algorithm>
#include <array>

#include "core/rounding.hpp"
#include "cpu/keys.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"
#include "ops/rank/cpu/means.hpp"
#include "ops/rank/cpu/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/histogram.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int bins = 16;

/// Element i counts the values up to i.
template <class Count>
struct alignas(sizeof(Count) * bins) CountsOf {
  using Tag = hn::CappedTag<Count, bins>;
  static constexpr int lanes = hn::MaxLanes(Tag());

  Count up_to[bins];

  HWY_INLINE void add(const CountsOf& more) {
    for (int i = 0; i < bins; i += lanes) hn::Store(hn::Add(vector(i), more.vector(i)), Tag(), up_to + i);
  }
  HWY_INLINE void subtract(const CountsOf& fewer) {
    for (int i = 0; i < bins; i += lanes) hn::Store(hn::Sub(vector(i), fewer.vector(i)), Tag(), up_to + i);
  }
  HWY_INLINE void slide(const CountsOf& more, const CountsOf& fewer) {
    for (int i = 0; i < bins; i += lanes)
      hn::Store(hn::Add(vector(i), hn::Sub(more.vector(i), fewer.vector(i))), Tag(), up_to + i);
  }

  /// The value that has this rank.
  [[nodiscard]] HWY_INLINE int find(int rank) const {
    int above = 0;
    for (int i = 0; i < bins; i += lanes) above += hn::CountTrue(Tag(), hn::Gt(vector(i), hn::Set(Tag(), rank)));
    return bins - above;
  }

  [[nodiscard]] HWY_INLINE hn::Vec<Tag> vector(int i) const { return hn::Load(Tag(), up_to + i); }
};

/// The counts for one value.
template <class Count>
constexpr auto counts_of_one = [] {
  std::array<CountsOf<Count>, bins> table{};
  for (int value = 0; value < bins; ++value) std::fill(table[value].up_to + value, table[value].up_to + bins, 1);
  return table;
}();

/// The histograms of one channel's columns.
template <class Count>
class Histograms {
  using Counts = CountsOf<Count>;
  static constexpr const auto& just = counts_of_one<Count>;

 public:
  Histograms(std::int64_t columns, std::int64_t channels)
      : columns_(columns), channels_(channels), high_(columns), low_(bins * (columns | 1)) {}

  void add(const uint8_t* row) {
    for (std::int64_t x = 0; x < columns_; ++x, row += channels_) {
      high_[x].add(just[*row / bins]);
      low(*row / bins)[x].add(just[*row % bins]);
    }
  }

  void replace(const uint8_t* leaving, const uint8_t* entering) {
    Counts* const high = high_.data();
    Counts* const low = low_.data();
    const std::int64_t pitch = columns_ | 1;
    for (std::int64_t x = 0, end = columns_, step = channels_; x < end; ++x) {
      const unsigned before = leaving[x * step];
      const unsigned after = entering[x * step];
      high[x].slide(just[after / bins], just[before / bins]);
      low[before / bins * pitch + x].subtract(just[before % bins]);
      low[after / bins * pitch + x].add(just[after % bins]);
    }
  }

  /// Calls `visit(x, find)` for each window of `width` columns, where `find(rank)` gives that value of it.
  template <class Visit>
  HWY_INLINE void for_each_window(std::int64_t width, Visit visit) const {
    const Counts* const high = high_.data();
    const Counts* const lows = low_.data();
    const std::int64_t pitch = columns_ | 1;
    Counts window{};
    Counts low_windows[bins];
    std::array<std::int64_t, bins> low_at{};  // Where each of those is.
    low_at.fill(-width);
    for (std::int64_t x = 0; x < width; ++x) window.add(high[x]);

    for (std::int64_t x = 0, last = columns_ - width;; ++x) {
      visit(x, [&](int rank) HWY_ATTR {
        const int bin = window.find(rank);
        const Counts* const columns = lows + bin * pitch;
        Counts counts{};
        if (2 * (x - low_at[bin]) > width) {
          for (std::int64_t i = x; i < x + width; ++i) counts.add(columns[i]);
        } else {
          counts.add(low_windows[bin]);
          for (std::int64_t i = low_at[bin]; i < x; ++i) counts.slide(columns[i + width], columns[i]);
        }
        for (int i = 0; i < bins; i += Counts::lanes)
          hn::Store(counts.vector(i), typename Counts::Tag(), low_windows[bin].up_to + i);
        low_at[bin] = x;
        return static_cast<uint8_t>(bin * bins + counts.find(bin == 0 ? rank : rank - window.up_to[bin - 1]));
      });
      if (x == last) break;
      window.slide(high[x + width], high[x]);
    }
  }

 private:
  Counts* low(int bin) { return &low_[bin * (columns_ | 1)]; }

  std::int64_t columns_;
  std::int64_t channels_;
  std::vector<Counts> high_;
  std::vector<Counts> low_;
};

/// Row `y` of one channel of the tile. `high` is left alone unless the job takes a mean.
template <class Count>
HWY_FLATTEN void select_row(const Histograms<Count>& histograms, const Ranking& job, const ThreadTile& tile,
                            int channel, std::int64_t y, uint8_t* low, uint8_t* high) {
  const std::int64_t width = job.stencil.window.width;
  const std::int64_t step = job.stencil.src.channels;
  const Ranks ranks = job.ranks(job.count);
  const bool both = ranks.low != ranks.high;
  if (!both && job.counts.empty())
    return histograms.for_each_window(width,
                                      [=](std::int64_t x, auto find) HWY_ATTR { low[x * step] = find(ranks.low); });
  const TileRanks lows = ranks_of(job, ranks.low, tile, channel);
  const TileRanks highs = ranks_of(job, ranks.high, tile, channel);
  histograms.for_each_window(width, [=](std::int64_t x, auto find) HWY_ATTR {
    low[x * step] = find(lows.at(x, y));
    if (both) high[x * step] = find(highs.at(x, y));
  });
}

template <class Count>
void count_tile(const Ranking& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const auto [width, height] = stencil.window;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  const Rows ring(height + 1, reader.bytes());
  const Rows results(2, writer.bytes());
  const auto row = [&](std::int64_t j) { return reinterpret_cast<const uint8_t*>(ring.cyclic(j)); };
  auto* low = results.as<uint8_t>(0);
  auto* high = results.as<uint8_t>(1);
  std::vector channels(stencil.channels, Histograms<Count>(tile.width + width - 1, stencil.src.channels));

  for (std::int64_t j = 0; j < reader.height(); ++j) {
    reader.read(j, ring.cyclic(j));
    to_keys(reader.type(), ring.cyclic(j), reader.samples(), NanKey::greatest);
    for (int c = 0; c < stencil.channels; ++c) {
      j < height ? channels[c].add(row(j) + c) : channels[c].replace(row(j - height) + c, row(j) + c);
      if (j >= height - 1) select_row(channels[c], job, tile, c, j - height + 1, low + c, high + c);
    }
    if (j < height - 1) continue;
    from_keys(reader.type(), results[0], writer.samples());
    if (job.takes_a_mean()) {
      from_keys(reader.type(), results[1], writer.samples());
      take_means(reader.type(), results[0], results[1], writer.samples(), job.stencil.rounding);
    }
    writer.write(j - height + 1, results[0]);
  }
}

void histogram_tile(const Ranking& job, const ThreadTile& tile) {
  job.count <= UINT16_MAX ? count_tile<uint16_t>(job, tile) : count_tile<uint32_t>(job, tile);
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

namespace {

void histogram_tile(const Ranking& job, const ThreadTile& tile) { TAMIS_DISPATCH(histogram_tile)(job, tile); }

/// A column takes 272 counts, and a tile's should stay in the second-level cache.
ThreadTiling tiling_for(const Ranking& job) {
  const Stencil& stencil = job.stencil;
  const std::int64_t width = tile_width(stencil, 512);
  const std::int64_t samples = (width + stencil.window.width) * stencil.src.channels;
  return {width, 30,
          samples * 272 * (job.count <= UINT16_MAX ? 2 : 4) + stencil.window.height * Rows::stride_for(samples)};
}

}  // namespace

bool rank_by_histograms(const Ranking& job, Call& call) {
  return for_each_tile_if_room(call, job.stencil, tiling_for(job),
                               [&](const ThreadTile& tile) { histogram_tile(job, tile); });
}

}  // namespace tamis::detail::cpu
#endif
