// The first half of the distance transform: each pixel's nearest site in its own column, in half a byte a pixel.
//
// The image is cut into bands of 32 rows. A band's part of a column is its sites as bits, and the nearest site above
// and below the band. A row's distance then follows from two counts of leading zeros.
#pragma once

#include "cuda/lanes.cuh"
#include "cuda/samples.cuh"
#include "ops/distance/op.hpp"

namespace tamis::detail::gpu {

inline constexpr int band_height = 32;
inline constexpr int group_width = 32;

struct alignas(16) BandColumn {
  /// Stand-ins for no site, at least 2^31 from any row.
  static constexpr std::uint32_t none_above = 0x8000'0000;
  static constexpr std::uint32_t none_below = 0xffff'ffff;

  std::uint32_t sites;  ///< Bit i for row i of the band.
  std::uint32_t reversed;
  std::uint32_t above;
  std::uint32_t below;

  /// How far up and down the nearest sites are from row `y`; at least 2^31 if there is none.
  [[nodiscard]] __device__ std::uint32_t up(std::uint32_t y) const {
    const std::uint32_t bits = sites << (~y % band_height);
    return bits != 0 ? __clz(static_cast<int>(bits)) : y - above;
  }
  [[nodiscard]] __device__ std::uint32_t down(std::uint32_t y) const {
    const std::uint32_t bits = reversed << (y % band_height);
    return bits != 0 ? __clz(static_cast<int>(bits)) : below - y;
  }
};

/// The columns of a batch. A low, wide image is turned on its side, so that the bands are full.
struct Columns {
  BandColumn* columns;  ///< By image, band and x.
  BandColumn* groups;   ///< The same for every 32 columns as if they were one: a bound on all of them.
  int width;
  int height;
  int bands;
  int group_count;
  std::int64_t batch;
  bool turned;

  [[nodiscard]] __device__ BandColumn* band(std::int64_t item, int index) const {
    return columns + (item * bands + index) * width;
  }
  [[nodiscard]] __device__ BandColumn* band_groups(std::int64_t item, int index) const {
    return groups + (item * bands + index) * group_count;
  }
};

/// Takes scratch for the job's source.
Columns make_columns(const DistanceMap& job, Call& call);

/// Fills them in, for the job's sites or, if `inverted`, for the pixels that are not.
void find_columns(const Columns& columns, const DistanceMap& job, bool inverted, const Call& call);

}  // namespace tamis::detail::gpu
