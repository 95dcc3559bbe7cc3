// A plane with far fewer samples than bins is not counted for Otsu's method, but sorted.
#pragma once

#include "ops/histogram/bins.hpp"
#include "ops/histogram/split.hpp"

namespace tamis::detail {

/// A key for each sample: its plane, and below that its bin.
struct SortedBins {
  static constexpr int bin_bits = 17;
  static constexpr std::int64_t no_bin = (1 << bin_bits) - 1;

  [[nodiscard]] std::int64_t planes() const { return pixels.items; }
  [[nodiscard]] TAMIS_HD std::int64_t length() const { return pixels.per_item(); }
  [[nodiscard]] TAMIS_HD std::int64_t end(std::int64_t /*plane*/) const { return length(); }
  TAMIS_HD Members operator()(std::int64_t plane, std::int64_t place) const {
    const std::uint64_t* key = keys + plane * length() + place;
    const auto bin = static_cast<std::int64_t>(key[0] & no_bin);
    return {bin != no_bin, bin, place + 1 < length() && key[1] != key[0]};
  }

  Lattice pixels;
  std::uint64_t* keys;
};

/// Each plane's keys, not yet in order.
template <class Processor>
SortedBins list_bins(Processor& processor, const Planes& planes) {
  auto* keys = processor.call.template scratch<std::uint64_t>(planes.pixels.count());
  processor.each(planes.pixels, [=] TAMIS_HD(Voxel p, std::int64_t i) {
    planes.for_each_sample(Stretch<1>{p, 1}, [&](std::uint64_t bits) {
      const std::int64_t bin = planes.is_missing.of_bits(bits) ? -1 : planes.bins[p.item](planes.src, bits);
      keys[i] = p.item << SortedBins::bin_bits | (bin & SortedBins::no_bin);
    });
  });
  return {planes.pixels, keys};
}

}  // namespace tamis::detail
