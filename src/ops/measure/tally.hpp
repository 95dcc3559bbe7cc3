// One pass over the labels. A thread walks a patch of pixels, and gathers for one label until it meets another. All
// totals are integers, so the order of the threads does not show.
#pragma once

#include "ops/measure/op.hpp"

namespace tamis::detail {

using Uint128 = __uint128_t;

/// A sum that many threads add to.
struct SharedSum {
  TAMIS_HD void add(Uint128 term) {
    const auto lower = static_cast<std::uint64_t>(term);
    const bool carry = lower != 0 && atomic::add(low, lower) > ~lower;
    if (const std::uint64_t upper = static_cast<std::uint64_t>(term >> 64) + (carry ? 1 : 0); upper != 0)
      atomic::add(high, upper);
  }
  [[nodiscard]] TAMIS_HD Uint128 total() const { return Uint128{high} << 64 | low; }

  std::uint64_t low;
  std::uint64_t high;
};

/// Pixels along x with one label.
struct Run {
  Voxel first;
  int length;
};

/// `pass.begin(line)` gives a thread's part, `pass.add(part, run)` adds to it, and `pass.end(line, part)` hands it in.
template <class Processor, class Pass>
void tally(Processor& processor, const Measurement& job, const Pass& pass) {
  // On a GPU, neighbouring threads take neighbouring columns.
  constexpr std::int64_t width = Processor::on_gpu ? 1 : 128;
  constexpr std::int64_t height = Processor::on_gpu ? 64 : 16;
  const Lattice pixels = job.pixels;
  const OrdinalView labels = job.labels;
  const std::int64_t lines = job.lines;
  const auto step = [=] TAMIS_HD(Voxel at, std::int64_t) {
    const std::int64_t right = std::min((at.x + 1) * width, pixels.width);
    const std::int64_t bottom = std::min((at.y + 1) * height, pixels.height);
    std::int64_t line = -1;
    typename Pass::Part part{};
    Voxel p = at;
    for (p.y = at.y * height; p.y < bottom; ++p.y) {
      int length = 1;
      for (p.x = at.x * width; p.x < right; p.x += length) {
        const std::uint64_t bits = with_words_at(labels.view, p, [&](const auto* row) -> std::uint64_t {
          for (length = 1; width > 1 && p.x + length < right && row[length] == row[0];) ++length;
          return row[0];
        });
        const std::uint64_t place = labels.ordinals(bits) - labels.ordinals.zero - 1;
        if (place >= static_cast<std::uint64_t>(lines)) continue;
        if (const std::int64_t found = p.item * lines + static_cast<std::int64_t>(place); found != line) {
          if (line >= 0) pass.end(line, part);
          part = pass.begin(line = found);
        }
        pass.add(part, Run{p, length});
      }
    }
    if (line >= 0) pass.end(line, part);
  };
  processor.each(pixels.blocks(width, height), step, 8 * width * height);
}

/// A line's place in the table, on the row of one of the image's channels.
TAMIS_HD inline Voxel line_at(const Measurement& job, std::int64_t line, int channel = 0) {
  return {line % job.lines, channel, 0, line / job.lines};
}

}  // namespace tamis::detail
