// The CPU's one method for histograms. Each thread counts for itself. Samples of up to 16 bits are counted by their
// bits, if there are enough to repay it, and only the totals are put in bins.
#include <numeric>
#include <span>

#include "ops/histogram/cpu/few.hpp"
#include "ops/histogram/cpu/walk.hpp"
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

  std::uint32_t operator[](std::int64_t index) const {
    std::uint32_t count = counts_[index];
    for (int copy = 1; copy < copies && apart_ > 0; ++copy) count += counts_[copy * apart_ + index];
    return count;
  }

  /// Calls `visit(index, count)` unless that is 0.
  template <class Visit>
  void for_each(Visit visit) const {
    constexpr std::int64_t block = 64;  // Most of a long table is often empty.
    for (std::int64_t first = 0; first < size_; first += block) {
      const std::span counts(counts_.data() + first, std::min(block, size_ - first));
      if (apart_ == 0 && std::reduce(counts.begin(), counts.end(), 0U, std::bit_or{}) == 0) continue;
      for (std::int64_t i = first; i < first + std::ssize(counts); ++i) {
        if (const std::uint32_t count = (*this)[i]; count > 0) visit(i, count);
      }
    }
  }

 private:
  static constexpr int copies = 4;
  std::int64_t size_;
  std::int64_t apart_;
  std::vector<std::uint32_t> counts_;
};

/// Counts the pixels of a plane from `begin` up to `end`.
void count_part(const Planes& planes, std::int64_t plane, std::int64_t begin, std::int64_t end) {
  const Bins bins = planes.bins[plane];
  const std::uint64_t last = planes.src.ordinals.last;
  const bool by_bits = last <= UINT16_MAX && std::cmp_less(std::max<std::uint64_t>(last, 4096), end - begin);
  Table table(by_bits ? static_cast<std::int64_t>(last) + 1 : bins.count() + 1, end - begin);
  if (by_bits) {
    cpu::for_each_row(planes, plane, begin, end,
                      [&](const auto* samples, std::int64_t step, int count) { table.add(samples, step, count); });
  } else {
    cpu::for_each_place(planes, plane, begin, end,
                        [&](const std::int32_t* places, int count) { table.add(places, 1, count); });
  }
  std::uint32_t* totals = planes.counts + plane * planes.room;
  if (!by_bits && end - begin == planes.pixels.per_item()) {  // No other thread has a part in these totals.
    for (std::int64_t bin = 0; bin < bins.count(); ++bin) totals[bin] = table[bin + 1];
    return;
  }
  table.for_each([&](std::int64_t index, std::uint32_t count) {
    const auto bits = static_cast<std::uint64_t>(index);
    const std::int64_t bin = !by_bits ? index - 1 : planes.is_missing.of_bits(bits) ? -1 : bins(planes.src, bits);
    if (bin >= 0) atomic::add(totals[bin], count);
  });
}

struct Tally {
  static bool are_few(std::int64_t samples, std::int64_t room) {
    return samples <= std::min(16 * room, cpu::most_few_samples);
  }

  static void count(Call& call, const Planes& planes) {
    const double cycles = 5.0 * planes.pixels.count();
    const std::int64_t pixels = planes.pixels.per_item();
    const std::int64_t parts = ceil_div(cpu::threads_for(call, cycles), planes.pixels.items);
    cpu::parallel_for(call, planes.pixels.items * parts, cycles, [&](std::int64_t i) {
      count_part(planes, i / parts, i % parts * pixels / parts, (i % parts + 1) * pixels / parts);
    });
  }

  static void write(cpu::Processor& processor, const View& counts, const Planes& planes) {
    if (counts.channels > 1) return write_counts(processor, counts, planes);
    const auto write_row = [&](std::int64_t plane) {
      cpu::convert_row(Type::u32, planes.counts + plane * planes.room, counts.type, counts.row(0, planes.item(plane)),
                       planes.room);
    };
    processor.each(planes.pixels.items, write_row, 50.0 + planes.room);
  }

  static constexpr auto split_few = cpu::split_few;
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
