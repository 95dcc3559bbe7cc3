// The whole operation, for as many planes at a time as fit the scratch: limits, bins, counts, and perhaps a split.
#pragma once

#include <cfloat>

#include "ops/histogram/split.hpp"

namespace tamis::detail {

inline constexpr std::int64_t otsu_bins = 256;
inline constexpr std::int64_t most_otsu_values = 65'536;

/// It computes in the samples' own size, so that it vectorises. `AllCount` is for integers with none missing.
template <bool AllCount, class Word>
TAMIS_HD Extremes extremes_within(Interval wanted, MissingTest is_missing, const Ordinals<>& wide, const Word* samples,
                                  std::int64_t step, int count) {
  const Ordinals<Word> ordinals(wide);
  Word least = ordinals.last;
  Word greatest = 0;
  for (int i = 0; i < count; ++i) {
    const Word bits = samples[i * step];
    const Word ordinal = AllCount ? bits ^ ordinals.zero : ordinals(bits);
    const Word unwanted = AllCount ? 0 : (Word{wanted.contains(ordinal)} & Word{!is_missing.of_bits(bits)}) - 1;
    least = std::min<Word>(least, ordinal | unwanted);
    greatest = std::max<Word>(greatest, ordinal & ~unwanted);
  }
  return least > greatest ? Extremes{} : Extremes{~std::uint64_t{least}, greatest};
}

/// Of each plane's finite samples that are not missing.
template <class Processor>
const Extremes* find_limits(Processor& processor, const Planes& planes) {
  auto* limits = processor.template zeros<Extremes>(planes.pixels.items);
  const Type type = planes.src.view.front.type;
  const Interval finite = interval_of(type, {-DBL_MAX, DBL_MAX});
  const bool all_count = !is_float(type) && !planes.is_missing;
  processor.each_stretch(planes.pixels, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    planes.with_samples(stretch, [&](const auto* samples, std::int64_t step) {
      const auto among = [&](std::int64_t apart, auto all) {
        return extremes_within<decltype(all)::value>(finite, planes.is_missing, planes.src.ordinals, samples, apart,
                                                     stretch.count);
      };
      limits[stretch.first.item].merge(stretch.lanes > 1 || step > 1 ? among(step, std::false_type{})
                                       : all_count                   ? among(1, std::true_type{})
                                                                     : among(1, std::false_type{}));
    });
  });
  return limits;
}

template <class Processor>
void choose_bins(Processor& processor, const Binning& job, const Planes& planes, const Extremes* limits) {
  const Range given = job.range.value_or(Range{0, 0});
  const bool by_limits = !job.range;
  processor.each(planes.pixels.items, [=] TAMIS_HD(std::int64_t plane) {
    const Extremes found = limits != nullptr ? limits[plane] : Extremes{};
    for (int end = 0; end < 2; ++end) {
      const Cell cell = planes.cell(job.limits, plane, end);
      found.empty() ? cell.set(NAN) : job.src.write(cell, end == 0 ? found.least() : found.greatest);
    }
    const Range range =
        by_limits && !found.empty() ? Range{job.src.number(found.least()), job.src.number(found.greatest)} : given;
    const bool by_value = !job.level.empty() && !is_float(job.src.view.front.type) && !found.empty() &&
                          found.greatest - found.least() < most_otsu_values;
    planes.bins[plane] = by_value ? Bins(found) : Bins(range, job.level.empty() ? planes.room : +otsu_bins);
  });
}

template <class Processor>
void write_levels(Processor& processor, const Binning& job, const Planes& planes, const Extremes* limits,
                  const Split* splits) {
  processor.each(planes.pixels.items, [=] TAMIS_HD(std::int64_t plane) {
    const Cell cell = planes.cell(job.level, plane);
    const Bins& bins = planes.bins[plane];
    if (limits[plane].empty()) return cell.set(NAN);
    if (bins.by_value()) return job.src.write(cell, bins.ordinal_of(splits[plane].bin));
    if (limits[plane].least() == limits[plane].greatest) return job.src.write(cell, limits[plane].greatest);
    cell.set(bins.middle(splits[plane].bin));
  });
}

template <class Processor>
void write_counts(Processor& processor, const View& counts, const Planes& planes) {
  processor.each(planes.pixels.items * planes.room, [=] TAMIS_HD(std::int64_t i) {
    planes.cell(counts, i / planes.room, i % planes.room).set_whole(planes.counts[i]);
  });
}

/// A back end's `Tally` has `count`, which adds each sample to its plane's counts; `write`, which does as
/// `write_counts`; and `split_few`, which finds Otsu's splits sooner if `are_few(samples, room)`.
template <class Processor, class Tally>
void bin_samples(const Binning& job, Processor& processor) {
  const Type type = job.src.view.front.type;
  const std::int64_t for_otsu = is_float(type) || size_of(type) == 1 ? otsu_bins : most_otsu_values;
  const std::int64_t room = job.level.empty() ? std::max<std::int64_t>(job.counts.size.width, 1) : for_otsu;
  const std::int64_t samples = job.pixels.per_item();
  const bool are_few = !job.level.empty() && samples > 0 && Tally::are_few(samples, room);
  const std::int64_t all = job.pixels.items * job.src.view.front.channels;
  const std::int64_t group = std::clamp<std::int64_t>(are_few ? (1 << 20) / samples : (2 << 20) / room, 1, 16'384);
  for (Planes planes{job.src, job.is_missing, job.pixels, 0, room}; planes.first < all; planes.first += group) {
    const Call::ScratchScope scope(processor.call);
    planes.pixels.items = std::min(group, all - planes.first);
    planes.bins = processor.call.template scratch<Bins>(planes.pixels.items);
    const Extremes* limits = !job.range || !job.limits.empty() ? find_limits(processor, planes) : nullptr;
    choose_bins(processor, job, planes, limits);
    if (job.counts.empty() && job.level.empty()) continue;
    if (are_few) {
      write_levels(processor, job, planes, limits, Tally::split_few(processor, planes));
      continue;
    }
    planes.counts = processor.template zeros<std::uint32_t>(planes.pixels.items * room);
    if (samples > 0) Tally::count(processor.call, planes);
    const ConstView row = host_view(planes.counts, {room, 1});
    const CountedBins counted{row.batched(planes.pixels.items, row.row_stride), planes.bins};
    job.level.empty() ? Tally::write(processor, job.counts, planes)
                      : write_levels(processor, job, planes, limits, find_splits(processor, counted));
  }
}

}  // namespace tamis::detail
