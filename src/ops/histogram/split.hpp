// Otsu's method. Threads total a chunk of bins each, then each tries the splits in its chunk, and then the best is
// picked.
#pragma once

#include "ops/histogram/op.hpp"

namespace tamis::detail {

struct Population {
  TAMIS_HD void add(const Population& other) { count += other.count, moment += other.moment; }

  __uint128_t count = 0;
  __uint128_t moment = 0;  ///< The sum of the members' bins.
};

struct Split {
  double score = 0;
  std::int64_t bin = 0;
};

/// The variance between the classes, times the square of the whole count. The difference is exact, so ties stay ties.
TAMIS_HD inline double score_of(const Population& lower, const Population& all) {
  if (lower.count == all.count) return 0;
  const auto gap = static_cast<double>(static_cast<Int128>(all.moment * lower.count - lower.moment * all.count));
  return gap * gap / (static_cast<double>(lower.count) * static_cast<double>(all.count - lower.count));
}

/// Returns each plane's best split.
template <class Processor>
const Split* find_splits(Processor& processor, const ConstView& counts) {
  const std::int64_t planes = counts.batch * counts.channels;
  const std::int64_t bins = counts.size.width;
  const auto length = static_cast<std::int64_t>(std::sqrt(bins));
  const std::int64_t chunks = ceil_div(bins, length);
  auto* totals = processor.call.template scratch<Population>(planes * chunks);
  auto* splits = processor.call.template scratch<Split>(planes * chunks);
  auto* best = processor.call.template scratch<Split>(planes);
  const volume::ConstView view{counts, 1};
  const auto members = [=] TAMIS_HD(std::int64_t plane, std::int64_t bin) -> Population {
    const auto* pixel = pixel_at<std::byte>(view, {.item = plane / counts.channels}) + bin * counts.pixel_bytes();
    const __uint128_t count = std::max<std::int64_t>(
        load_number<std::int64_t>(counts.type, pixel + plane % counts.channels * bytes_of(counts.type)), 0);
    return {count, count * bin};
  };

  const auto total_chunk = [=] TAMIS_HD(std::int64_t i) {
    Population total;
    for (std::int64_t bin = i % chunks * length, end = std::min(bin + length, bins); bin < end; ++bin)
      total.add(members(i / chunks, bin));
    totals[i] = total;
  };
  processor.each(planes * chunks, total_chunk, 10.0 * length);

  const auto try_chunk = [=] TAMIS_HD(std::int64_t i) {
    Population lower;
    Population all;
    for (std::int64_t j = i - i % chunks, end = j + chunks; j < end; ++j) {
      if (j == i) lower = all;
      all.add(totals[j]);
    }
    Split split;
    for (std::int64_t bin = i % chunks * length, end = std::min(bin + length, bins); bin < end; ++bin) {
      const Population here = members(i / chunks, bin);
      if (here.count == 0) continue;
      lower.add(here);
      if (const double score = score_of(lower, all); score > split.score) split = {score, bin};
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
  const Split* splits = find_splits(processor, job.counts);
  const View bin = job.bin;
  processor.each(bin.batch * bin.channels, [=] TAMIS_HD(std::int64_t plane) {
    Cell{bin, {.item = plane / bin.channels}, static_cast<int>(plane % bin.channels)}.set_whole(splits[plane].bin);
  });
}

}  // namespace tamis::detail
