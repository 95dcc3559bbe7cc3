#include "ops/histogram/cpu/few.hpp"

#include <span>
#include <vector>

#include "ops/histogram/cpu/walk.hpp"

namespace tamis::detail::cpu {
namespace {

/// One thread's tables, which each plane leaves empty for the next.
class Splitter {
 public:
  Splitter(const Planes& planes, std::int64_t most_bins)
      : planes_(planes),
        samples_(planes.pixels.per_item()),
        counts_(most_bins + 1),
        filled_(std::min(most_bins, samples_) + 1),
        marks_(most_bins / 64 + 1) {}

  Split split(std::int64_t plane) {
    const std::int64_t bins = planes_.bins[plane].count();
    std::int32_t* const end = bins <= 4 * samples_ ? count_densely(plane, bins) : count_sparsely(plane, bins);
    const std::span places(filled_.data(), end);
    counts_[0] = 0;
    BasicPopulation<std::int64_t> all;
    for (const std::int64_t place : places) all.add({counts_[place], counts_[place] * (place - 1)});
    Split best;
    BasicPopulation<std::int64_t> lower;
    for (const std::int64_t place : places) {
      const std::int64_t count = std::exchange(counts_[place], 0);
      lower.add({count, count * (place - 1)});
      if (const double score = score_of(lower, all); score > best.score) best = {score, place - 1};
    }
    return best;
  }

 private:
  /// Both of these list in order the places of the bins that have a count, and return the end of that list.
  std::int32_t* count_densely(std::int64_t plane, std::int64_t bins) {
    std::uint32_t* const counts = counts_.data();
    for_each_place(planes_, plane, 0, samples_, [=](const std::int32_t* places, int count) {
#pragma GCC unroll 4
      for (int i = 0; i < count; ++i) ++counts[places[i]];
    });
    std::int32_t* next = filled_.data();
    for (std::int32_t place = 1; place <= bins; ++place) *next = place, next += counts[place] != 0 ? 1 : 0;
    return next;
  }

  /// A bit for each place spares a look at all the counts.
  std::int32_t* count_sparsely(std::int64_t plane, std::int64_t bins) {
    for_each_place(planes_, plane, 0, samples_, [this](const std::int32_t* places, int count) {
      for (const std::uint32_t place : std::span(places, count))
        ++counts_[place], marks_[place / 64] |= std::uint64_t{place > 0} << place % 64;
    });
    std::int32_t* next = filled_.data();
    for (std::int32_t word = 0; word <= bins / 64; ++word) {
      for (std::uint64_t marks = std::exchange(marks_[word], 0); marks != 0; marks &= marks - 1)
        *next++ = 64 * word + first_bit(marks);
    }
    return next;
  }

  const Planes& planes_;
  std::int64_t samples_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::int32_t> filled_;
  std::vector<std::uint64_t> marks_;
};

}  // namespace

const Split* split_few(Processor& processor, const Planes& planes) {
  const std::int64_t items = planes.pixels.items;
  const double cycles = 8.0 * planes.pixels.count();
  // Each part pays for fresh tables, so there are only enough to keep the threads busy.
  const std::int64_t parts = std::min<std::int64_t>(items, 4 * threads_for(processor.call, cycles));
  const std::int64_t most_bins = std::ranges::max(std::span(planes.bins, items), {}, &Bins::count).count();
  auto* splits = processor.call.scratch<Split>(items);
  parallel_for(processor.call, parts, cycles, [&](std::int64_t part) {
    Splitter splitter(planes, most_bins);
    for (std::int64_t plane = part * items / parts; plane < (part + 1) * items / parts; ++plane)
      splits[plane] = splitter.split(plane);
  });
  return splits;
}

}  // namespace tamis::detail::cpu
