// Otsu's method. Threads total a chunk of members each, then each tries the splits in its chunk, and then the best is
// picked.
#pragma once

#include "ops/histogram/bins.hpp"

namespace tamis::detail {

template <class Whole>
struct BasicPopulation {
  TAMIS_HD void add(const BasicPopulation& other) { count += other.count, moment += other.moment; }

  Whole count = 0;
  Whole moment = 0;  ///< The sum of the members' bins.
};
using Population = BasicPopulation<__uint128_t>;

struct Split {
  double score = 0;
  std::int64_t bin = 0;
};

/// The variance between the classes, times the square of the whole count. The difference is exact, so ties stay ties.
template <class Whole>
TAMIS_HD double score_of(const BasicPopulation<Whole>& lower, const BasicPopulation<Whole>& all) {
  using Signed = std::conditional_t<sizeof(Whole) == sizeof(Int128), Int128, std::int64_t>;
  if (lower.count == all.count) return 0;
  const auto gap = static_cast<double>(static_cast<Signed>(all.moment * lower.count - lower.moment * all.count));
  return gap * gap / (static_cast<double>(lower.count) * static_cast<double>(all.count - lower.count));
}

/// Some samples of one bin.
struct Members {
  [[nodiscard]] TAMIS_HD Population population() const { return {count, __uint128_t{count} * bin}; }

  std::uint64_t count;
  std::int64_t bin;
  bool end_bin;  ///< They are its last, so that a split may follow.
};

/// Planes' histograms as lists of members.
struct CountedBins {
  [[nodiscard]] std::int64_t planes() const { return counts.batch * counts.channels; }
  [[nodiscard]] std::int64_t length() const { return counts.size.width; }
  /// A plane has no members from this place on.
  [[nodiscard]] TAMIS_HD std::int64_t end(std::int64_t plane) const {
    return bins != nullptr ? bins[plane].count() : counts.size.width;
  }
  TAMIS_HD Members operator()(std::int64_t plane, std::int64_t bin) const {
    const auto* pixel = pixel_at<std::byte>(volume::ConstView{counts, 1}, {.item = plane / counts.channels}) +
                        bin * counts.pixel_bytes();
    const std::uint64_t count = std::max<std::int64_t>(
        load_number<std::int64_t>(counts.type, pixel + plane % counts.channels * bytes_of(counts.type)), 0);
    return {count, bin, count > 0};
  }

  ConstView counts;
  const Bins* bins = nullptr;  ///< Each plane's, if they may be fewer than there is room for.
};

/// Returns each plane's best split. `members(plane, place)` come in the order of their bins.
template <class Processor, class Lists>
const Split* find_splits(Processor& processor, const Lists& members) {
  const std::int64_t planes = members.planes();
  const auto length = static_cast<std::int64_t>(std::sqrt(members.length()));
  const std::int64_t chunks = ceil_div(members.length(), length);
  auto* totals = processor.call.template scratch<Population>(planes * chunks);
  auto* splits = processor.call.template scratch<Split>(planes * chunks);
  auto* best = processor.call.template scratch<Split>(planes);

  const auto total_chunk = [=] TAMIS_HD(std::int64_t i) {
    Population total;
    for (std::int64_t at = i % chunks * length, end = std::min(at + length, members.end(i / chunks)); at < end; ++at)
      total.add(members(i / chunks, at).population());
    totals[i] = total;
  };
  processor.each(planes * chunks, total_chunk, 10.0 * length);

  const auto try_chunk = [=] TAMIS_HD(std::int64_t i) {
    Split split = splits[i] = {};
    if (totals[i].count == 0) return;
    Population lower;
    Population all;
    for (std::int64_t j = i - i % chunks, end = j + chunks; j < end; ++j) {
      if (j == i) lower = all;
      all.add(totals[j]);
    }
    for (std::int64_t at = i % chunks * length, end = std::min(at + length, members.end(i / chunks)); at < end; ++at) {
      const Members here = members(i / chunks, at);
      lower.add(here.population());
      if (!here.end_bin) continue;
      if (const double score = score_of(lower, all); score > split.score) split = {score, here.bin};
    }
    splits[i] = split;
  };
  processor.each(planes * chunks, try_chunk, 30.0 * length);

  processor.each(planes, [=] TAMIS_HD(std::int64_t plane) {
    best[plane] = {};
    for (std::int64_t i = plane * chunks; i < (plane + 1) * chunks; ++i) {
      if (splits[i].score > best[plane].score) best[plane] = splits[i];
    }
  });
  return best;
}

template <class Processor>
void write_splits(const Splitting& job, Processor& processor) {
  const Split* splits = find_splits(processor, CountedBins{job.counts});
  const View bin = job.bin;
  processor.each(bin.batch * bin.channels, [=] TAMIS_HD(std::int64_t plane) {
    Cell{bin, {.item = plane / bin.channels}, static_cast<int>(plane % bin.channels)}.set_whole(splits[plane].bin);
  });
}

}  // namespace tamis::detail
