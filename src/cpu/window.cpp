// A rectangle goes down the columns by a `ColumnReduction`, then along the row by spans that grow a few times over;
// wide sums of whole numbers run instead, adding what enters and subtracting what leaves.
// Any other mask is a set of chords, read from tables of each row's extrema by length (Urbach and Wilkinson).
// A small mask keeps the tables of all its rows. A large one keeps one row's, and a ring of unfinished results.
#include "cpu/window.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/depth.hpp"
#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr int radix = 4;

/// Taps of `span` cells from `row` that cover `length`; the last may overlap its neighbour.
void cover(std::vector<const std::byte*>& taps, const std::byte* row, std::int64_t pixel, int span, int length) {
  for (int x = 0; x < length; x += span) taps.push_back(row + std::min(x, length - span) * pixel);
}

/// The lengths of the spans that make a sum of `width` cells in the fewest loads and stores. They are the powers of one
/// base, and its digits say how many of each go into the sum.
std::vector<int> spans_to_sum(int width) {
  constexpr int cost_of_pass = 3;
  std::vector<int> best{1};
  int least = width <= few_to_reduce ? 0 : width;
  for (int base = 3; base <= 8; ++base) {
    std::vector<int> lengths{1};
    for (int rest = width, cost = 0; rest >= base; rest /= base) {
      lengths.push_back(lengths.back() * base);
      cost += base + cost_of_pass + rest % base;
      if (cost + rest / base < least) best = lengths, least = cost + rest / base;
    }
  }
  return best;
}

}  // namespace

std::vector<Chord> chords_of(const Cells& mask, Size window) {
  std::vector<Chord> chords;
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      const int start = x;
      while (x < window.width && mask.is_set(x, y)) ++x;
      if (x > start) chords.push_back({start, y, x - start});
    }
  }
  return chords;
}

WindowReduction::WindowReduction(const Stencil& stencil, const Cells& mask, Reduction reduction, Type lanes, int digits,
                                 bool is_exact)
    : stencil_(stencil),
      reduce_(reducer(reduction, lanes)),
      slide_(reduction == Reduction::sum && (is_exact || !is_float(lanes)) ? slider(lanes) : nullptr),
      may_overlap_(reduction != Reduction::sum),
      lanes_(lanes),
      sample_(digits * size_of(lanes)),
      pixel_(std::int64_t{stencil.src.channels} * sample_),
      lengths_{1} {
  if (!mask) {
    const auto width = static_cast<int>(stencil.window.width);
    while (may_overlap_ && lengths_.back() * few_to_reduce < width) lengths_.push_back(lengths_.back() * radix);
    if (!may_overlap_ && !runs_along_rows()) lengths_ = spans_to_sum(width);
    return;
  }
  chords_ = chords_of(mask, stencil.window);
  std::set<int> wanted;
  for (const Chord& chord : chords_) wanted.insert(chord.length);
  for (const int length : wanted) {
    while (lengths_.back() < length) lengths_.push_back(std::min(lengths_.back() * radix, length));
  }
  for (const Chord& chord : chords_)
    level_of_.push_back(static_cast<int>(std::ranges::lower_bound(lengths_, chord.length) - lengths_.begin()));
}

bool WindowReduction::scatters() const {
  if (chords_.empty()) return false;
  const std::int64_t rows = stencil_.window.height * std::ssize(lengths_);
  return ring_tiling(stencil_, rows, sample_, 0).bytes > tuning::most_chord_table_bytes;
}

bool WindowReduction::runs_along_rows() const {
  return slide_ != nullptr && lanes_ != Type::u16 && stencil_.window.width > few_to_reduce;
}

ThreadTiling WindowReduction::tiling() const {
  const std::int64_t height = stencil_.window.height;
  const std::int64_t levels = std::ssize(lengths_);
  const bool sums_floats = is_float(lanes_) && slide_ == nullptr;
  const auto keeping = [&](std::int64_t rows) {
    return ring_tiling(stencil_, rows, sample_,
                       (8.0 + 3.0 * levels * row_step(stencil_) + std::ssize(chords_)) * sample_ / 32,
                       sums_floats ? tuning::most_float_box_row_bytes : INT64_MAX);
  };
  ThreadTiling tiling = keeping(chords_.empty() ? height + levels + 4
                                : scatters() ? std::min(height / row_step(stencil_), stencil_.dst.size.height) + levels
                                             : height * levels + 1);
  if (chords_.empty() && ColumnReduction::reloads(height, (tiling.max_width + stencil_.window.width - 1) * pixel_)) {
    tiling = keeping((slide_ != nullptr ? 2 : ColumnReduction::rows_to_reload(height)) + levels + 4);
    tiling.bytes = std::max(tiling.bytes, tuning::most_column_ring_bytes);  // A narrower tile may keep its rows.
  }
  if (sums_floats) tiling.row_multiple = height;  // A float sum depends on where the blocks begin.
  return tiling;
}

void WindowReduction::run(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  if (chords_.empty() && runs_along_rows()) return run_sums(tile, load, store);
  if (chords_.empty()) return run_rectangle(tile, load, store);
  scatters() ? run_chords_by_scattering(tile, load, store) : run_chords(tile, load, store);
}

void WindowReduction::run_rectangle(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const auto width = static_cast<int>(stencil_.window.width);
  const std::int64_t height = stencil_.window.height;
  const std::int64_t padded = tile.width + width - 1;
  const ColumnReduction columns(reduce_, slide_, height, padded * pixel_);
  const std::int64_t levels = std::ssize(lengths_);
  const Rows spans(levels + 1, padded * pixel_);  // Row k holds the results for `lengths_[k]` columns.

  std::vector<std::vector<const std::byte*>> taps(levels);  // Those that make row k + 1.
  for (int k = 0; k + 1 < levels; ++k) cover(taps[k], spans[k], pixel_, lengths_[k], lengths_[k + 1]);
  if (may_overlap_) {
    cover(taps.back(), spans[levels - 1], pixel_, lengths_.back(), width);
  } else {
    for (std::int64_t k = levels - 1, x = 0; k >= 0; --k) {
      for (; x + lengths_[k] <= width; x += lengths_[k]) taps.back().push_back(spans[k] + x * pixel_);
    }
  }

  columns.run(tile.height, load, spans[0], [&](std::int64_t y) {
    for (int k = 1; k < levels; ++k) reduce_(taps[k - 1], spans[k], (padded - lengths_[k] + 1) * pixel_);
    reduce_(taps.back(), spans[levels], tile.width * pixel_);
    store(y, spans[levels]);
  });
}

void WindowReduction::run_sums(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const auto [width, height] = stencil_.window;
  const std::int64_t bytes = (tile.width + width - 1) * pixel_;
  const std::int64_t margin = round_up(width * pixel_, cache_line) + cache_line;
  const std::int64_t lanes = pixel_ / size_of(lanes_);
  const Rows rows(2, margin + bytes);
  const RunSums run_along = sum_runner(lanes_, lanes);
  ColumnReduction(reduce_, slide_, height, bytes).run(tile.height, load, rows[0] + margin, [&](std::int64_t y) {
    run_along(rows[0] + margin, lanes, width, rows[1] + margin, tile.width * lanes);
    store(y, rows[1] + margin);
  });
}

void WindowReduction::tabulate(const Rows& tables, std::int64_t first, std::int64_t padded,
                               std::vector<const std::byte*>& taps) const {
  for (int k = 1; k < std::ssize(lengths_); ++k) {
    taps.clear();
    cover(taps, tables[first + k - 1], pixel_, lengths_[k - 1], lengths_[k]);
    reduce_(taps, tables[first + k], (padded - lengths_[k] + 1) * pixel_);
  }
}

void WindowReduction::run_chords(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const std::int64_t height = stencil_.window.height;
  const std::int64_t padded = tile.width + stencil_.window.width - 1;
  const std::int64_t levels = std::ssize(lengths_);
  const Rows tables(height * levels + 1, padded * pixel_);
  std::byte* results = tables[height * levels];

  std::vector<const std::byte*> taps;
  for (std::int64_t y = 0, top = 0, loaded = 0; y < tile.height; ++y, top += row_step(stencil_)) {
    for (; loaded < top + height; ++loaded) {
      load(loaded, tables[loaded % height * levels]);
      tabulate(tables, loaded % height * levels, padded, taps);
    }
    taps.resize(chords_.size());
    for (std::size_t i = 0; i < chords_.size(); ++i) {
      taps[i] = tables[(top + chords_[i].y) % height * levels + level_of_[i]] + chords_[i].x * pixel_;
    }
    reduce_(taps, results, tile.width * pixel_);
    store(y, results);
  }
}

void WindowReduction::run_chords_by_scattering(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const int depth = row_step(stencil_);
  const std::int64_t height = stencil_.window.height / depth;
  const std::int64_t padded = tile.width + stencil_.window.width - 1;
  const Rows tables(std::ssize(lengths_), padded * pixel_);
  const Rows results(std::min(height, tile.height), tile.width * pixel_);
  std::vector<std::vector<int>> chords_in_slice(depth);
  for (int i = 0; i < std::ssize(chords_); ++i) chords_in_slice[chords_[i].y % depth].push_back(i);

  std::vector<const std::byte*> taps;
  for (std::int64_t j = 0; j < tile.height + height - 1; ++j) {
    for (int k = 0; k < depth; ++k) {
      load(j * depth + k, tables[0]);
      tabulate(tables, 0, padded, taps);
      for (const int i : chords_in_slice[k]) {
        const std::int64_t y = j - chords_[i].y / depth;
        if (y < 0 || y >= tile.height) continue;
        const std::byte* chord = tables[level_of_[i]] + chords_[i].x * pixel_;
        std::byte* result = results.cyclic(y);
        reduce_(std::array<const std::byte*, 2>{chord, i == 0 ? chord : result}, result, tile.width * pixel_);
      }
    }
    if (const std::int64_t y = j - height + 1; y >= 0) store(y, results.cyclic(y));
  }
}

}  // namespace tamis::detail::cpu
