// The first half of the distance transform: each pixel's nearest site in its own column, in half a byte a pixel.
//
// The image is cut into bands of 32 rows. A band's part of a column is its sites as bits, and the nearest site above
// and below the band. A row's distance then follows from two counts of leading zeros.
#pragma once

#include "cuda/lanes.cuh"
#include "cuda/samples.cuh"
#include "ops/distance/cuda/methods.hpp"

namespace tamis::detail::gpu {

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
  [[nodiscard]] __device__ std::uint32_t nearest(std::uint32_t y) const { return min(up(y), down(y)); }
  [[nodiscard]] __device__ int row_of_nearest(std::uint32_t y) const {
    return static_cast<int>(up(y) <= down(y) ? y - up(y) : y + down(y));
  }

  static __device__ BandColumn at(const BandColumn* address) {
    return bits_as<BandColumn>(__ldg(reinterpret_cast<const uint4*>(address)));
  }
};

/// The columns of a batch.
struct Columns {
  BandColumn* columns;   ///< By image, band and x.
  BandColumn* groups;    ///< The same for every 32 columns as if they were one: a bound on all of them.
  BandColumn* sections;  ///< Working memory to link long columns.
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

/// A signed map is two searches, each of which writes the pixels that are not its sites.
enum class Part { whole, outside, inside };

/// Finds the columns for each search that the job needs, and calls `search(part)`.
template <class Search>
void for_each_part(const Columns& columns, const DistanceMap& job, const Call& call, Search search) {
  find_columns(columns, job, false, call);
  search(job.signed_distance ? Part::outside : Part::whole);
  if (!job.signed_distance) return;
  find_columns(columns, job, true, call);
  search(Part::inside);
}

/// The bands and groups that a region meets.
struct Cover {
  explicit Cover(const Rect& region)
      : first_band(static_cast<int>(region.y / band_height)),
        bands(static_cast<int>(ceil_div(region.y + region.height, band_height)) - first_band),
        first_group(static_cast<int>(region.x / group_width)),
        groups(static_cast<int>(ceil_div(region.x + region.width, group_width)) - first_group) {}

  int first_band;
  int bands;
  int first_group;
  int groups;
};

}  // namespace tamis::detail::gpu
