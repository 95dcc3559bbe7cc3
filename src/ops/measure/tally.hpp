// One pass over the labels. A thread walks a patch of pixels, and gathers for one label until it meets another. All
// totals are integers, so the order of the threads does not show.
//
// Each back end has a `tally(processor, job, pass)`. `pass.begin(line)` gives a thread's part, `pass.add(part, run)`
// adds to it, `pass.merge(part, other)` adds another of the same line, and `pass.end(line, part)` hands it in.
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

/// The line of the table for a label with these bits, or -1.
TAMIS_HD inline std::int64_t line_of(const OrdinalView& labels, std::int64_t lines, std::int64_t item,
                                     std::uint64_t bits) {
  const std::uint64_t place = labels.ordinals(bits) - labels.ordinals.zero - 1;
  return place < static_cast<std::uint64_t>(lines) ? item * lines + static_cast<std::int64_t>(place) : -1;
}

/// A line's place in the table, on the row of one of the image's channels.
TAMIS_HD inline Voxel line_at(const Measurement& job, std::int64_t line, int channel = 0) {
  return {line % job.lines, channel, 0, line / job.lines};
}

}  // namespace tamis::detail
