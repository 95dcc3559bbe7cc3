// The first part of the transform: where, along z, each voxel's run of one kind ends.
#pragma once

#include "ops/volume_distance/op.hpp"

namespace tamis::detail {

/// Half a byte a voxel. Each band of slices has, for each column along z, a bit for each voxel and the ends of the runs
/// that leave the band, so any slice can be answered without a sweep.
class Runs {
 public:
  /// A float holds this many bits exactly, so SIMD code can find the highest by converting.
  static constexpr int band_depth = 24;

  /// The places along z of voxels of another kind, or -1.
  struct Ends {
    std::int32_t before;
    std::int32_t after;
  };

  /// The columns of one row of a band.
  struct Row {
    std::int32_t* bits;    ///< Bit k is set if the band's slice k has another kind than the slice before it.
    std::int32_t* before;  ///< For the run that comes into the band.
    std::int32_t* after;   ///< For the run of the band's last slice.
    std::int32_t first_z;

    /// For the band's slice `k`; -1 stands for the slice before the band.
    [[nodiscard]] TAMIS_HD Ends ends(std::int64_t x, int k) const {
      const std::int32_t up_to = bits[x] & ((1 << (k + 1)) - 1);
      const std::int32_t beyond = bits[x] ^ up_to;
      const Ends outside{before[x], after[x]};
      return {up_to != 0 ? first_z + highest_bit(up_to) - 1 : outside.before,
              beyond != 0 ? first_z + highest_bit(beyond & -beyond) : outside.after};
    }

    /// The nearer of the ends, for slice `z` of the volume.
    [[nodiscard]] TAMIS_HD std::int32_t nearest(std::int64_t x, std::int32_t z) const {
      const auto [low, high] = ends(x, z - first_z);
      return (int{low < 0} | (int{high >= 0} & int{high - z < z - low})) != 0 ? high : low;
    }
  };

  /// Takes its memory from the call's scratch, but does not fill it.
  Runs(const volume::ConstView& src, Call& call)
      : height_(src.size().height),
        bands_(ceil_div(src.depth, band_depth)),
        // An odd number of cache lines, so that a column does not crowd into a few of the cache's sets.
        pitch_(src.size().width < 256 ? src.size().width : round_up(src.size().width, 16) | 16),
        words_(call.scratch<std::int32_t>(3 * src.front.batch * bands_ * height_ * pitch_)) {}

  [[nodiscard]] TAMIS_HD std::int64_t bands() const { return bands_; }

  [[nodiscard]] TAMIS_HD Row row(std::int64_t item, std::int64_t band, std::int64_t y) const {
    std::int32_t* first = words_ + 3 * pitch_ * ((item * bands_ + band) * height_ + y);
    return {first, first + pitch_, first + 2 * pitch_, static_cast<std::int32_t>(band * band_depth)};
  }

  /// Once their bits are set, fills in the rest for the columns from `begin` up to `end`.
  TAMIS_HD void link(std::int64_t item, std::int64_t y, std::int64_t begin, std::int64_t end) const {
    for (std::int64_t band = 0; band < bands_; ++band) {
      const Row own = row(item, band, y);
      for (std::int64_t x = begin; x < end; ++x) own.before[x] = own.after[x] = -1;
    }
    for (std::int64_t band = 1; band < bands_; ++band) {
      const Row earlier = row(item, band - 1, y);
      const Row later = row(item, bands_ - band, y);
      std::int32_t* before = row(item, band, y).before;
      std::int32_t* after = row(item, bands_ - band - 1, y).after;
      for (std::int64_t x = begin; x < end; ++x) before[x] = earlier.ends(x, band_depth - 1).before;
      for (std::int64_t x = begin; x < end; ++x) after[x] = later.ends(x, -1).after;
    }
  }

 private:
  TAMIS_HD static std::int32_t highest_bit(std::int32_t bits) {
    return (bits_as<std::int32_t>(static_cast<float>(bits)) >> 23) - 127;
  }

  std::int64_t height_;
  std::int64_t bands_;
  std::int64_t pitch_;
  std::int32_t* words_;
};

}  // namespace tamis::detail
