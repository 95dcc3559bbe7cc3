// Large windows of any type, mask and rank (Weiss 2025).
//
// A tile is sorted once. Each column of outputs keeps a pivot in that order and the count of its window's samples
// below it, which a step down changes only by the cells that enter and leave. The result is then a short walk from
// the pivot, testing which samples lie in the window.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/rounding.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "cpu/simd.hpp"
#include "cpu/window.hpp"
#include "ops/rank/cpu/methods.hpp"
#include "ops/rank/cpu/sorted_tile_kernels.hpp"

namespace tamis::detail::cpu {
namespace {

/// Places and groups are numbered in 16 bits.
bool can_number(Size tile, Size window) {
  const Size padded{tile.width + window.width, tile.height + window.height};
  return std::max({padded.width, padded.height, padded.area() / group_size}) < INT16_MAX;
}

/// A larger tile sorts less padding for each output, but puts more strangers between a window's samples.
ThreadTiling tiling_for(const Stencil& stencil) {
  const auto side = [](std::int64_t window, std::int64_t image) {
    return std::min(std::max<std::int64_t>(48, std::min(2 * window, 200 + window / 2)), image);
  };
  std::int64_t width = side(stencil.window.width, stencil.dst.size.width);
  std::int64_t height = side(stencil.window.height, stencil.dst.size.height);
  while (!can_number({width, height}, stencil.window) && width * height > 32 * 32) {
    std::int64_t& longer = width > height ? width : height;
    longer -= longer / 8;
  }
  const std::int64_t each = 4 * std::max(4, size_of(stencil.src.type)) + 10 + stencil.src.pixel_bytes();
  return {.max_width = width,
          .cycles = 150,
          .bytes = (width + stencil.window.width) * (height + stencil.window.height) * each,
          .max_height = height};
}

WindowCells cells_of(const Ranking& job, std::int64_t pitch) {
  WindowCells cells{job.stencil.window, job.mask};
  cells.all.reserve(job.count);
  for (int y = 0; y < cells.size.height; ++y) {
    for (int x = 0; x < cells.size.width; ++x) {
      if (!job.mask.is_set(x, y)) continue;
      const auto offset = static_cast<std::int32_t>(y * pitch + x);
      cells.all.push_back(offset);
      if (y + 1 == cells.size.height || !job.mask.is_set(x, y + 1)) cells.entering.push_back(offset);
      if (y == 0 || !job.mask.is_set(x, y - 1)) cells.leaving.push_back(offset);
    }
  }
  return cells;
}

template <class K>
struct Entry {
  K key;
  std::int16_t x;
  std::int16_t y;
};

/// By bytes from the lowest, skipping those that all keys share.
template <class K>
void radix_sort(std::vector<Entry<K>>& entries, std::vector<Entry<K>>& spare) {
  const auto digit = [](K key, std::size_t byte) { return static_cast<std::uint8_t>(key >> 8 * byte); };
  std::array<std::array<std::uint32_t, 256>, sizeof(K)> counts{};
  for (const Entry<K>& entry : entries) {
    for (std::size_t byte = 0; byte < sizeof(K); ++byte) ++counts[byte][digit(entry.key, byte)];
  }
  for (std::size_t byte = 0; byte < sizeof(K); ++byte) {
    auto& next = counts[byte];
    if (next[digit(entries[0].key, byte)] == entries.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    Entry<K>* sorted = spare.data();
    for (const Entry<K> entry : entries) sorted[next[digit(entry.key, byte)]++] = entry;
    entries.swap(spare);
  }
}

/// Overwrites the results whose windows hold a NaN, by counting along each chord of the mask.
template <class T>
void mark_nans(const Ranking& job, const ThreadTile& tile, const Rows& samples, int channel, const Rows& results) {
  const int channels = job.stencil.src.channels;
  const Size window = job.stencil.window;
  const std::int64_t pitch = tile.width + window.width;
  std::vector<std::int16_t> before(pitch * (tile.height + window.height - 1));  // The NaNs to the left in each row.
  T nan{};
  for (std::int64_t y = 0; y < tile.height + window.height - 1; ++y) {
    for (std::int64_t x = 0; x + 1 < pitch; ++x) {
      const T sample = samples.as<T>(y)[x * channels + channel];
      if (is_nan(sample)) nan = sample;
      before[y * pitch + x + 1] = before[y * pitch + x] + (is_nan(sample) ? 1 : 0);
    }
  }
  const std::vector<Chord> chords = chords_of(job.mask, window);
  std::vector<std::int16_t> found(tile.width);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(found, 0);
    for (const Chord& chord : chords) {
      const std::int16_t* row = &before[(y + chord.y) * pitch + chord.x];
      for (std::int64_t x = 0; x < tile.width; ++x) found[x] |= row[x + chord.length] - row[x];
    }
    for (std::int64_t x = 0; x < tile.width; ++x) {
      if (found[x] != 0) results.as<T>(y)[x * channels + channel] = nan;
    }
  }
}

template <class T>
void rank_tile(const Ranking& job, const ThreadTile& tile) {
  const int channels = job.stencil.src.channels;
  const Ranks ranks = job.ranks(job.count);
  const RowReader reader(job.stencil, tile);
  const RowWriter writer(job.stencil, tile);
  const Size padded{tile.width + job.stencil.window.width - 1, reader.height()};
  const WindowCells window = cells_of(job, padded.width);
  const Rows samples(padded.height, reader.bytes());
  const Rows results(tile.height, writer.bytes());
  for (std::int64_t y = 0; y < padded.height; ++y) reader.read(y, samples[y]);

  std::vector<Entry<Key<T>>> entries(padded.area());
  std::vector<Entry<Key<T>>> spare(padded.area());
  const Rows order(3, padded.area() * sizeof(std::int16_t));
  auto* groups = order.as<std::int16_t>(0);
  auto* xs = order.as<std::int16_t>(1);
  auto* ys = order.as<std::int16_t>(2);
  std::fill_n(xs + padded.area(), group_size, INT16_MAX);
  std::vector<std::int32_t> low(tile.size().area());
  std::vector<std::int32_t> high(ranks.high != ranks.low ? low.size() : 0);

  for (int channel = 0; channel < job.stencil.channels; ++channel) {
    auto* entry = entries.data();
    for (std::int16_t y = 0; y < static_cast<std::int16_t>(padded.height); ++y) {
      const T* row = samples.as<T>(y) + channel;
      for (std::int16_t x = 0; x < static_cast<std::int16_t>(padded.width); ++x)
        *entry++ = {to_key(row[x * channels]), x, y};
    }
    radix_sort(entries, spare);
    for (std::int64_t place = 0; place < padded.area(); ++place) {
      xs[place] = entries[place].x;
      ys[place] = entries[place].y;
      groups[ys[place] * padded.width + xs[place]] = static_cast<std::int16_t>(place / group_size);
    }

    const SortedTile sorted{tile.size(), padded.width, groups, xs, ys};
    const auto at = [&](std::int64_t place) { return from_key<T>(entries[place].key); };
    find_places(sorted, window, ranks_of(job, ranks.low, tile, channel), low.data());
    if (!high.empty()) find_places(sorted, window, ranks_of(job, ranks.high, tile, channel), high.data());
    for (std::int64_t y = 0, i = 0; y < tile.height; ++y) {
      T* row = results.as<T>(y) + channel;
      for (std::int64_t x = 0; x < tile.width; ++x, ++i)
        row[x * channels] = high.empty() ? at(low[i]) : mean_of(at(low[i]), at(high[i]), job.stencil.rounding);
    }
    if constexpr (FloatSample<T>) {
      // NaNs sort to one end or the other.
      if (is_nan(at(0)) || is_nan(at(padded.area() - 1))) mark_nans<T>(job, tile, samples, channel, results);
    }
  }
  for (std::int64_t y = 0; y < tile.height; ++y) writer.write(y, results[y]);
}

}  // namespace

bool rank_by_sorted_tile(const Ranking& job, Call& call) {
  const ThreadTiling tiling = tiling_for(job.stencil);
  if (!can_number({tiling.max_width, tiling.max_height}, job.stencil.window)) return false;
  return for_each_tile_if_one_fits(call, job.stencil, tiling, [&](const ThreadTile& tile) {
    dispatch(job.stencil.src.type, [&]<class T>() { rank_tile<T>(job, tile); });
  });
}

}  // namespace tamis::detail::cpu
