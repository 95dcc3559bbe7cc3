// The CPU's one method for histograms. Each thread counts for itself. Samples of up to 16 bits are counted by their
// bits, if there are enough to repay it, and only the totals are put in bins.
#include "cpu/processor.hpp"
#include "ops/histogram/steps.hpp"

namespace tamis::detail {
namespace {

/// Counts the pixels of a plane from `begin` up to `end`.
void count_part(const Planes& planes, std::int64_t plane, std::int64_t begin, std::int64_t end) {
  const auto for_each_sample = [&](const auto& visit) {
    for (std::int64_t i = begin, length = 0; i < end; i += length) {
      const Voxel p = planes.pixels.voxel(plane * planes.pixels.per_item() + i);
      length = std::min(end - i, planes.pixels.width - p.x);
      planes.for_each_sample(Stretch<1>{p, static_cast<int>(length)}, visit);
    }
  };
  const Bins bins = planes.bins[plane];
  const OrdinalView src = planes.src;
  const auto bin_of = [=, is_missing = planes.is_missing](std::uint64_t bits) {
    return is_missing.of_bits(bits) ? -1 : bins(src, bits);
  };
  const bool by_bits = src.ordinals.last < std::min<std::uint64_t>(end - begin, 1 << 16);
  std::vector<std::uint32_t> counts(by_bits ? src.ordinals.last + 1 : bins.count() + 1);
  std::uint32_t* own = counts.data();
  cpu::at_full_speed([&] {
    if (by_bits) return for_each_sample([=](std::uint64_t bits) { ++own[bits]; });
    planes.is_missing ? for_each_sample([=](std::uint64_t bits) { ++own[bin_of(bits) + 1]; })
                      : for_each_sample([=](std::uint64_t bits) { ++own[bins(src, bits) + 1]; });
  });
  for (std::int64_t i = 0; i < std::ssize(counts); ++i) {
    if (counts[i] == 0) continue;
    const std::int64_t bin = by_bits ? bin_of(i) : i - 1;
    if (bin >= 0) atomic::add(planes.counts[plane * planes.room + bin], counts[i]);
  }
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
