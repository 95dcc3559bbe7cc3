// The first half of a distance transform: the nearest site in each pixel's own column.
#pragma once

#include <cstdint>

#include "ops/distance/op.hpp"

namespace tamis::detail::cpu {

/// One image's sites, at half a byte a pixel. Each band of rows has, for each column, a bit for each of its own
/// pixels and the nearest sites above and below it, so any row can be answered without a sweep.
class Columns {
 public:
  /// A float holds this many bits exactly, so SIMD code can find the highest by converting.
  static constexpr int band_height = 24;
  /// In place of a gap, where the column has no site on that side.
  static constexpr std::uint32_t none = 0xffff'ff00;

  struct Band {
    std::uint32_t* bits;   ///< Bit r is for the band's row r.
    std::uint32_t* above;  ///< The gap from the band's first row up to a site above it.
    std::uint32_t* below;  ///< The gap from the band's last row down to a site below it.

    [[nodiscard]] Band from(std::int64_t x) const { return {bits + x, above + x, below + x}; }
  };

  /// The bytes that `memory` must have.
  static std::size_t bytes_for(Size size);

  /// With `inverted`, the sites are the pixels that the job's are not.
  Columns(const DistanceMap& job, std::int64_t item, bool inverted, void* memory, const Call& call);

  [[nodiscard]] Band band(std::int64_t index) const;
  [[nodiscard]] bool is_site(Point p) const {
    return (band(p.y / band_height).bits[p.x] >> p.y % band_height & 1) != 0;
  }

  /// For `count` columns from `x`, the row of the site nearest to row `y`, or -1.
  void nearest_rows(std::int64_t y, std::int64_t x, std::int64_t count, std::int32_t* rows) const;

 private:
  Size size_;
  std::uint32_t* words_;
};

}  // namespace tamis::detail::cpu
