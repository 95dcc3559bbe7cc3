// The functions on regions, by search from pixel to pixel. A volume is a tall plane of one slice below another.
#pragma once

#include <array>

#include "reference/plane.hpp"
#include "tamis/volume/types.hpp"

namespace tamis::reference {

using Numbers = std::vector<Real>;

struct Grid {
  [[nodiscard]] std::array<std::int64_t, 3> point(std::int64_t i) const {
    return {i % size.width, i / size.width % size.height, i / size.width / size.height};
  }
  /// In order.
  [[nodiscard]] std::vector<std::int64_t> neighbours(std::int64_t i) const;
  [[nodiscard]] bool is_on_edge(std::int64_t i) const;

  volume::Size size;
  int axes = 2;
  int connectivity = 1;
};

/// Numbers the areas of the pixels that are not 0 in `members`. With `values`, only equal ones join.
Numbers label(const Grid& grid, const Numbers& members, const Numbers* values = nullptr);

/// 1 where there is a sample in the range, which by default is all but 0.
Numbers members(const Numbers& src, std::optional<Range> range);

/// 1 in the areas that have at most `max_area` pixels and, if it is given, do or do not touch the edge.
Numbers choose(const Grid& grid, const Numbers& labels, std::int64_t max_area, std::optional<bool> on_edge);

Numbers relabel(const Numbers& src);

// In these, NaN is a wall.

Numbers reconstruct_by_erosion(const Grid& grid, const Numbers& marker, const Numbers& mask);
Numbers watershed(const Grid& grid, const Numbers& heights, const Numbers& markers);
Numbers local_maxima(const Grid& grid, const Numbers& heights, Real prominence, double min_distance,
                     volume::Spacing spacing);

/// The finite samples' least and greatest, or NaN.
std::array<Real, 2> limits(const Numbers& src);
Numbers histogram(const Numbers& src, Range range, std::int64_t bins);
std::int64_t otsu_bin(const Numbers& counts);
Real otsu(const Plane& src);

/// One label's line of a table, in pixels.
struct Measures {
  Measures(const Grid& grid, const Numbers& labels, Real label, const Numbers& image, std::optional<Real> missing = {});
  [[nodiscard]] Real percentile(double percent) const;

  using Triple = std::array<Real, 3>;
  Real area = 0;
  Triple start = {}, extent = {}, centroid = {}, weighted_centroid = {};
  Triple minimum_at = {-1, -1, -1}, maximum_at = {-1, -1, -1};
  Real sum = 0, mean = 0, variance = 0, minimum = 0, maximum = 0;
  Numbers samples;
};

}  // namespace tamis::reference
