// A rectangle goes down the columns by a `ColumnReduction`, then along the row by spans that grow a few times over;
// wide sums of whole numbers run instead, adding what enters and subtracting what leaves.
// Any other mask is a set of chords, whose extrema are made from those of shorter ones (Urbach and Wilkinson). By
// Horner's rule, chords of one length share that work: their rows are reduced first, and only the result is widened.
// A mask too large for a ring of its rows keeps tables of one row's extrema instead, and a ring of unfinished results.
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

WindowReduction::WindowReduction(const Stencil& stencil, Reduction reduction, Type lanes, int digits, bool is_exact)
    : stencil_(stencil),
      reduce_(reducer(reduction, lanes)),
      slide_(reduction == Reduction::sum && (is_exact || !is_float(lanes)) ? slider(lanes) : nullptr),
      may_overlap_(reduction != Reduction::sum),
      lanes_(lanes),
      sample_(digits * size_of(lanes)),
      pixel_(std::int64_t{stencil.src.channels} * sample_),
      lengths_{1} {
  const auto width = static_cast<int>(stencil.window.width);
  while (may_overlap_ && lengths_.back() * few_to_reduce < width) lengths_.push_back(lengths_.back() * radix);
  if (!may_overlap_ && !runs_along_rows()) lengths_ = spans_to_sum(width);
}

WindowReduction::WindowReduction(const Call& call, const Stencil& stencil, const Cells& mask, Reduction extremum,
                                 Type lanes)
    : WindowReduction(stencil, extremum, lanes) {
  if (!mask) return;
  const auto share = static_cast<std::int64_t>(call.scratch_left()) / thread_limit(call);
  scatters_ = ring_tiling(stencil, stencil.window.height + 2, sample_, 0).bytes >
              std::max(share, tuning::least_bytes_to_scatter);
  lengths_ = {1};
  chords_ = chords_of(mask, stencil.window);
  std::set<int> wanted;
  for (const Chord& chord : chords_) wanted.insert(chord.length);
  for (const int length : wanted) {
    while (lengths_.back() < length) lengths_.push_back(std::min(lengths_.back() * radix, length));
  }
  chords_by_level_.resize(lengths_.size());
  for (const Chord& chord : chords_) chords_by_level_[level_of(chord)].push_back(chord);
}

std::int64_t WindowReduction::level_of(const Chord& chord) const {
  return std::ranges::lower_bound(lengths_, chord.length) - lengths_.begin();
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
                       (8.0 + 3.0 * (levels + row_step(stencil_)) + std::ssize(chords_)) * sample_ / 32,
                       sums_floats ? tuning::most_float_box_row_bytes : INT64_MAX);
  };
  ThreadTiling tiling = keeping(chords_.empty() ? height + levels + 4
                                : scatters_ ? std::min(height / row_step(stencil_), stencil_.dst.size.height) + levels
                                            : height + 2);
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
  scatters_ ? run_chords_by_scattering(tile, load, store) : run_chords(tile, load, store);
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

void WindowReduction::run_chords(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const std::int64_t height = stencil_.window.height;
  const std::int64_t bytes = (tile.width + stencil_.window.width - 1) * pixel_;
  const Rows ring(height, bytes);
  const Rows partial(2, bytes);  // What is left to do at level k is to slide along these by `lengths_[k]`.
  std::vector<const std::byte*> rows(2 * height);  // Twice round the ring, so that a window's rows are a run of it.
  for (std::int64_t j = 0; j < height; ++j) rows[j] = rows[j + height] = ring[j];

  std::vector<const std::byte*> taps;
  for (std::int64_t y = 0, top = 0, loaded = 0; y < tile.height; ++y, top += row_step(stencil_)) {
    for (; loaded < top + height; ++loaded) load(loaded, ring.cyclic(loaded));
    const std::byte* const* window = &rows[top % height];
    for (std::int64_t k = std::ssize(lengths_) - 1; k >= 0; --k) {
      taps.clear();
      if (k + 1 < std::ssize(lengths_)) cover(taps, partial[(k + 1) % 2], pixel_, lengths_[k], lengths_[k + 1]);
      const std::size_t widening = taps.size();
      taps.resize(widening + chords_by_level_[k].size());
      std::ranges::transform(chords_by_level_[k], taps.data() + widening,
                             [&, pixel = pixel_](const Chord& chord) { return window[chord.y] + chord.x * pixel; });
      reduce_(taps, partial[k % 2], (tile.width + lengths_[k] - 1) * pixel_);
    }
    store(y, partial[0]);
  }
}

void WindowReduction::run_chords_by_scattering(const ThreadTile& tile, const LoadRow& load, const Store& store) const {
  const int depth = row_step(stencil_);
  const std::int64_t height = stencil_.window.height / depth;
  const std::int64_t padded = tile.width + stencil_.window.width - 1;
  const Rows tables(std::ssize(lengths_), padded * pixel_);
  const Rows results(std::min(height, tile.height), tile.width * pixel_);
  std::vector<std::vector<std::pair<int, const std::byte*>>> chords_in_slice(depth);  // With their places in `tables`.
  for (int i = 0; i < std::ssize(chords_); ++i)
    chords_in_slice[chords_[i].y % depth].emplace_back(i, tables[level_of(chords_[i])] + chords_[i].x * pixel_);

  std::vector<const std::byte*> taps;
  for (std::int64_t j = 0; j < tile.height + height - 1; ++j) {
    for (int k = 0; k < depth; ++k) {
      load(j * depth + k, tables[0]);
      for (int level = 1; level < std::ssize(lengths_); ++level) {
        taps.clear();
        cover(taps, tables[level - 1], pixel_, lengths_[level - 1], lengths_[level]);
        reduce_(taps, tables[level], (padded - lengths_[level] + 1) * pixel_);
      }
      for (const auto& [i, chord] : chords_in_slice[k]) {
        const std::int64_t y = j - chords_[i].y / depth;
        if (y < 0 || y >= tile.height) continue;
        std::byte* result = results.cyclic(y);
        reduce_(std::array<const std::byte*, 2>{chord, i == 0 ? chord : result}, result, tile.width * pixel_);
      }
    }
    if (const std::int64_t y = j - height + 1; y >= 0) store(y, results.cyclic(y));
  }
}

}  // namespace tamis::detail::cpu
