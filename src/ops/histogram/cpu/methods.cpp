// The CPU's one method for histograms. Each thread counts for itself. Samples of up to 16 bits are counted by their
// bits, if there are enough to repay it, and only the totals are put in bins.
#include "cpu/processor.hpp"
#include "ops/histogram/cpu/places.hpp"
#include "ops/histogram/steps.hpp"

namespace tamis::detail {
namespace {

/// Counts of indices. A short table is kept in several copies, since neighbours are mostly alike, and each would wait
/// for the one before.
class Table {
 public:
  Table(std::int64_t size, std::int64_t samples)
      : size_(size),
        apart_(size <= 1024 && samples >= 16 * size ? size + 16 : 0),
        counts_(size + (copies - 1) * apart_) {}

  template <class Index>
  void add(const Index* indices, std::int64_t step, int count) {
    std::uint32_t* const counts = counts_.data();
    const std::int64_t apart = apart_;
    for (; count >= copies; count -= copies) {
      for (int copy = 0; copy < copies; ++copy, indices += step) ++(counts + copy * apart)[*indices];
    }
    for (; count > 0; --count, indices += step) ++counts[*indices];
  }

  /// Calls `visit(index, count)` unless that is 0.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::int64_t i = 0; i < size_; ++i) {
      std::uint32_t count = counts_[i];
      for (int copy = 1; copy < copies && apart_ > 0; ++copy) count += counts_[copy * apart_ + i];
      if (count > 0) visit(i, count);
    }
  }

 private:
  static constexpr int copies = 4;
  std::int64_t size_;
  std::int64_t apart_;
  std::vector<std::uint32_t> counts_;
};

/// One more than the bin of each of up to a `stretch` of samples, or 0 for none.
template <class Word>
void find_bins(const Planes& planes, const Bins& bins, const Word* samples, std::int64_t step, int count,
               std::int32_t (&places)[cpu::stretch]) {
  Word adjacent[cpu::stretch];
  if (step > 1) {
    for (int i = 0; i < count; ++i) adjacent[i] = samples[i * step];
    samples = adjacent;
  }
  if (const std::optional<Bins::Edges> edges = bins.well_spaced_edges(); edges && cpu::has_simd()) {
    cpu::find_places(*edges, planes.src.view.front.type, samples, count, places);
  } else {
    for (int i = 0; i < count; ++i)
      places[i] = static_cast<std::int32_t>(static_cast<std::uint64_t>(bins(planes.src, samples[i])) + 1);
  }
  if (const MissingTest is_missing = planes.is_missing) {
    for (int i = 0; i < count; ++i) places[i] = is_missing.of_bits(samples[i]) ? 0 : places[i];
  }
}

/// Counts the pixels of a plane from `begin` up to `end`.
void count_part(const Planes& planes, std::int64_t plane, std::int64_t begin, std::int64_t end) {
  const Bins bins = planes.bins[plane];
  const std::uint64_t last = planes.src.ordinals.last;
  const bool by_bits = last < std::min<std::uint64_t>(end - begin, 1 << 16);
  Table table(by_bits ? static_cast<std::int64_t>(last) + 1 : bins.count() + 1, end - begin);
  for (std::int64_t i = begin, length = 0; i < end; i += length) {
    const Voxel p = planes.pixels.voxel(plane * planes.pixels.per_item() + i);
    length = std::min(end - i, planes.pixels.width - p.x);
    planes.with_samples(Stretch<1>{p}, [&](const auto* samples, std::int64_t step) {
      if (by_bits) return table.add(samples, step, static_cast<int>(length));
      for (std::int64_t done = 0; done < length; done += cpu::stretch) {
        const auto count = static_cast<int>(std::min(cpu::stretch, length - done));
        std::int32_t places[cpu::stretch];
        find_bins(planes, bins, samples + done * step, step, count, places);
        table.add(places, 1, count);
      }
    });
  }
  table.for_each([&](std::int64_t index, std::uint32_t count) {
    const auto bits = static_cast<std::uint64_t>(index);
    const std::int64_t bin = !by_bits ? index - 1 : planes.is_missing.of_bits(bits) ? -1 : bins(planes.src, bits);
    if (bin >= 0) atomic::add(planes.counts[plane * planes.room + bin], count);
  });
}

struct Tally {
  static constexpr int bins_per_sorted_sample = 4;

  static void count(Call& call, const Planes& planes) {
    const double cycles = 5.0 * planes.pixels.count();
    const std::int64_t pixels = planes.pixels.per_item();
    const std::int64_t parts = ceil_div(cpu::threads_for(call, cycles), planes.pixels.items);
    cpu::parallel_for(call, planes.pixels.items * parts, cycles, [&](std::int64_t i) {
      count_part(planes, i / parts, i % parts * pixels / parts, (i % parts + 1) * pixels / parts);
    });
  }

  static SortedBins sort(Call& call, SortedBins bins) {
    const std::int64_t length = bins.length();
    const auto sort_plane = [=](std::int64_t i) { std::sort(bins.keys + i * length, bins.keys + (i + 1) * length); };
    cpu::Processor(call).each(bins.planes(), sort_plane, 50.0 * length);
    return bins;
  }
};

}  // namespace

template <>
Methods<Binning> cpu_methods() {
  return only_steps<Binning, cpu::Processor, bin_samples<cpu::Processor, Tally>>();
}

template <>
Methods<Splitting> cpu_methods() {
  return only_steps<Splitting, cpu::Processor, write_splits>();
}

}  // namespace tamis::detail
