// A percentile of every label at once, with no sort: each pass finds four more bits of the sample with the wanted rank,
// and a last one finds the sample after it.
#pragma once

#include "ops/measure/extremes.hpp"

namespace tamis::detail {

struct Search {
  std::uint64_t found;           ///< The ordinal's leading bits.
  std::uint64_t inverted_above;  ///< The least greater ordinal.
  std::uint32_t skipped;         ///< How many samples are less than any that starts with those bits.
  std::uint32_t equal;           ///< How many start with them.
  std::uint32_t counts[16];
};

struct DigitPass {
  struct Part {
    std::uint64_t found;
    std::uint16_t counts[16];
  };

  [[nodiscard]] TAMIS_HD Part begin(std::int64_t line) const { return {searches[line].found}; }
  TAMIS_HD void add(Part& part, Run run) const {
    samples.for_each_ordinal(run, [&](std::uint64_t ordinal, std::int64_t) {
      if (ordinal >> shift >> 4 == part.found) ++part.counts[ordinal >> shift & 15];
    });
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    for (int digit = 0; digit < 16; ++digit) part.counts[digit] += other.counts[digit];
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const {
    for (int digit = 0; digit < 16; ++digit) {
      if (part.counts[digit] != 0) atomic::add(searches[line].counts[digit], part.counts[digit]);
    }
  }

  Channel samples;
  int shift;
  Search* searches;
};

struct SuccessorPass {
  struct Part {
    std::uint64_t found;
    std::uint64_t inverted_above;
  };

  [[nodiscard]] TAMIS_HD Part begin(std::int64_t line) const { return {searches[line].found}; }
  TAMIS_HD void add(Part& part, Run run) const {
    samples.for_each_ordinal(run, [&](std::uint64_t ordinal, std::int64_t) {
      part.inverted_above = std::max(part.inverted_above, ordinal > part.found ? ~ordinal : 0);
    });
  }
  TAMIS_HD static void merge(Part& part, const Part& other) {
    part.inverted_above = std::max(part.inverted_above, other.inverted_above);
  }
  TAMIS_HD void end(std::int64_t line, const Part& part) const {
    atomic::raise(searches[line].inverted_above, part.inverted_above);
  }

  Channel samples;
  Search* searches;
};

/// The rank, from 0, that a percentile falls on or after.
TAMIS_HD inline double rank_of(double percent, const Shape& shape) {
  return unfused_product(percent / 100, static_cast<double>(shape.area) - 1);
}

TAMIS_HD inline double interpolate(double low, double high, double part) {
  const double gap = high - low;
  if (!(gap < HUGE_VAL)) return unfused_product(low, 1 - part) + unfused_product(high, part);
  return part < 0.5 ? low + unfused_product(gap, part) : high - unfused_product(gap, 1 - part);
}

template <class Processor>
void measure_percentile(Processor& processor, const Measurement& job, const Channel& samples, int column,
                        const Shape* shapes, const Extremes* extremes) {
  const Call::ScratchScope scope(processor.call);
  const std::int64_t lines = job.lines * job.pixels.items;
  const double percent = job.percents[column];
  auto* searches = processor.template zeros<Search>(lines);
  for (int shift = 8 * size_of(job.image.view.front.type) - 4; shift >= 0; shift -= 4) {
    tally(processor, job, DigitPass{samples, shift, searches});
    processor.each(lines, [=] TAMIS_HD(std::int64_t line) {
      Search& search = searches[line];
      const double rank = rank_of(percent, shapes[line]);
      int digit = 0;
      for (; digit < 15 && search.skipped + search.counts[digit] <= rank; ++digit)
        search.skipped += search.counts[digit];
      search = {.found = search.found << 4 | digit, .skipped = search.skipped, .equal = search.counts[digit]};
    });
  }
  tally(processor, job, SuccessorPass{samples, searches});
  processor.each(lines, [=] TAMIS_HD(std::int64_t line) {
    const Search& search = searches[line];
    const Cell cell{job.percentiles, line_at(job, line, samples.channel), column};
    if (extremes[line].empty() || job.image.stands_for_nan(extremes[line].greatest)) return cell.set(NAN);
    const double rank = rank_of(percent, shapes[line]);
    if (rank <= search.skipped + search.equal - 1) return job.image.write(cell, search.found);
    cell.set(interpolate(job.image.number(search.found), job.image.number(~search.inverted_above), rank - floor(rank)));
  });
}

}  // namespace tamis::detail
