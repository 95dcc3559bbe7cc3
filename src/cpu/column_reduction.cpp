#include "cpu/column_reduction.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

/// The rows from one that `run_blocks_again` keeps to the next.
std::int64_t stage_length(std::int64_t height) { return static_cast<std::int64_t>(std::sqrt(height)) + 1; }

}  // namespace

ColumnReduction::ColumnReduction(Reduce reduce, Slide slide, std::int64_t height, std::int64_t bytes)
    : reduce_(reduce), slide_(slide), height_(height), bytes_(bytes), reloads_(reloads(height, bytes)) {}

bool ColumnReduction::reloads(std::int64_t height, std::int64_t bytes) {
  return height * Rows::stride_for(bytes) > tuning::most_column_ring_bytes && 2 * rows_to_reload(height) < height;
}

std::int64_t ColumnReduction::rows_to_reload(std::int64_t height) { return 2 * stage_length(height) + 2; }

void ColumnReduction::run(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const {
  if (slide_ != nullptr && height_ > 3) return run_sums(count, load, out, use);
  if (height_ <= few_to_reduce) return run_at_once(count, load, out, use);
  reloads_ ? run_blocks_again(count, load, out, use) : run_blocks(count, load, out, use);
}

void ColumnReduction::run_at_once(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const {
  const Rows ring(height_, bytes_);
  std::array<const std::byte*, few_to_reduce> rows{};
  for (std::int64_t j = 0; j < height_ - 1; ++j) load(j, ring[j]);
  for (std::int64_t y = 0; y < count; ++y) {
    load(y + height_ - 1, ring.cyclic(y + height_ - 1));
    for (int j = 0; j < height_; ++j) rows[j] = ring.cyclic(y + j);
    reduce_(std::span(rows).first(height_), out, bytes_);
    use(y);
  }
}

// Each result is the one before, with the row that enters and without the one that leaves.
void ColumnReduction::run_sums(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const {
  const Rows ring(reloads_ ? 2 : height_ + 1, bytes_);
  load(0, ring[0]);
  for (std::int64_t j = 1; j < height_; ++j) {
    load(j, ring.cyclic(j));
    pair(j == 1 ? ring[0] : out, ring.cyclic(j), out);
  }
  use(0);
  for (std::int64_t y = 1; y < count; ++y) {
    std::byte* enters = reloads_ ? ring[0] : ring.cyclic(y + height_ - 1);
    std::byte* leaves = reloads_ ? ring[1] : ring.cyclic(y - 1);
    if (reloads_) load(y - 1, leaves);
    load(y + height_ - 1, enters);
    slide_(enters, leaves, out, bytes_);
    use(y);
  }
}

// Van Herk's method. The rows are cut into blocks of the window's height, so that a window is the end of one block and
// the start of the next: three operations a row. A row takes the place of an end that is no longer needed.
void ColumnReduction::run_blocks(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const {
  const Rows rows(height_ + 1, bytes_);
  for (std::int64_t j = 0; j < height_ - 1; ++j) load(j, rows[j]);
  for (std::int64_t y = 0; y < count; ++y) {
    const std::int64_t phase = y % height_;
    load(y + height_ - 1, rows[(phase > 0 ? phase : height_) - 1]);
    if (phase == 0) {
      for (std::int64_t j = height_ - 2; j >= 0; --j) pair(rows[j], rows[j + 1], j == 0 ? out : rows[j]);
    } else {
      std::byte* start = rows[phase == 1 ? 0 : height_];
      if (phase > 1) pair(rows[phase == 2 ? 0 : height_], rows[phase - 1], start);
      pair(rows[phase], start, out);
    }
    use(y);
  }
}

// The same operations. It keeps the end of a block only from the first row of each stage, and makes the others again
// when it gets there.
void ColumnReduction::run_blocks_again(std::int64_t count, const LoadRow& load, std::byte* out, const Use& use) const {
  const std::int64_t stage = stage_length(height_);
  const Rows kept(ceil_div(height_, stage), bytes_);
  const Rows ends(stage, bytes_);
  const Rows rows(2, bytes_);
  std::byte* start = rows[0];
  // The ends from each row of a block's stage, in `ends`, or with `only_first` the first of them in `kept`.
  const auto end_from = [&](std::int64_t top, std::int64_t first, bool only_first) {
    const std::byte* after = first + stage < height_ ? kept[first / stage + 1] : nullptr;
    for (std::int64_t j = std::min(first + stage, height_) - 1; j >= first; --j) {
      std::byte* end = !only_first ? ends[j - first] : j == first ? kept[first / stage] : ends[j % 2];
      load(top + j, end);
      if (after != nullptr) pair(end, after, end);
      after = end;
    }
  };
  for (std::int64_t y = 0; y < count; ++y) {
    const std::int64_t phase = y % height_;
    if (phase == 0) {
      for (std::int64_t first = (height_ - 1) / stage * stage; first > 0; first -= stage) end_from(y, first, true);
    }
    if (phase % stage == 0) end_from(y - phase, phase, false);
    if (phase > 0) load(y + height_ - 1, phase == 1 ? start : rows[1]);
    if (phase > 1) pair(start, rows[1], start);
    phase > 0 ? pair(ends[phase % stage], start, out) : void(std::memcpy(out, ends[0], bytes_));
    use(y);
  }
}

void ColumnReduction::pair(const std::byte* a, const std::byte* b, std::byte* out) const {
  reduce_(std::array{a, b}, out, bytes_);
}

}  // namespace tamis::detail::cpu
