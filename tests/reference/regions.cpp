#include "reference/regions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace tamis::reference {
namespace {

/// The pixels that can be reached from `seed` by steps onto those that `admit` lets in. It must turn a pixel away the
/// second time.
std::vector<std::int64_t> spread(const Grid& grid, std::int64_t seed, const std::function<bool(std::int64_t)>& admit) {
  std::vector<std::int64_t> found;
  if (admit(seed)) found.push_back(seed);
  for (std::size_t k = 0; k < found.size(); ++k) {
    for (const std::int64_t j : grid.neighbours(found[k])) {
      if (admit(j)) found.push_back(j);
    }
  }
  return found;
}

/// A level, and the steps since it rose.
using Depth = std::pair<Real, std::int64_t>;
using Depths = std::vector<std::optional<Depth>>;

/// Dijkstra's search, from the pixels that have a depth.
Depths flood(const Grid& grid, const Numbers& heights, Depths depths) {
  std::set<std::pair<Depth, std::int64_t>> open;
  for (std::int64_t i = 0; i < std::ssize(depths); ++i) {
    if (depths[i]) open.emplace(*depths[i], i);
  }
  while (!open.empty()) {
    const auto [depth, i] = open.extract(open.begin()).value();
    for (const std::int64_t j : grid.neighbours(i)) {
      const Depth offer = heights[j] > depth.first ? Depth{heights[j], 0} : Depth{depth.first, depth.second + 1};
      if (std::isnan(heights[j]) || (depths[j] && *depths[j] <= offer)) continue;
      depths[j] = offer;
      open.emplace(offer, j);
    }
  }
  return depths;
}

std::vector<double> edges_of(Range range, std::int64_t bins) {
  if (range.low == range.high) range = {range.low - 0.5, range.high + 0.5};
  std::vector<double> edges(bins + 1, range.high);
  for (std::int64_t i = 0; i < bins; ++i) edges[i] = range.low + i * ((range.high - range.low) / bins);
  return edges;
}

}  // namespace

std::vector<std::int64_t> Grid::neighbours(std::int64_t i) const {
  std::vector<std::int64_t> found;
  found.reserve(26);
  const auto [x, y, z] = point(i);
  for (int k = 0; k < 27; ++k) {
    const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1;
    if (k == 13 || std::abs(dx) + std::abs(dy) + std::abs(dz) > connectivity) continue;
    if (x + dx >= 0 && x + dx < size.width && y + dy >= 0 && y + dy < size.height && z + dz >= 0 && z + dz < size.depth)
      found.push_back(i + (dz * size.height + dy) * size.width + dx);
  }
  return found;
}

bool Grid::is_on_edge(std::int64_t i) const {
  const auto [x, y, z] = point(i);
  return x == 0 || x == size.width - 1 || y == 0 || y == size.height - 1 ||
         (axes == 3 && (z == 0 || z == size.depth - 1));
}

Numbers label(const Grid& grid, const Numbers& members, const Numbers* values) {
  Numbers labels(members.size());
  Real count = 0;
  for (std::int64_t i = 0; i < std::ssize(members); ++i) {
    if (members[i] == 0 || labels[i] != 0) continue;
    ++count;
    spread(grid, i, [&](std::int64_t j) {
      const bool same =
          values == nullptr || (*values)[j] == (*values)[i] || (std::isnan((*values)[j]) && std::isnan((*values)[i]));
      if (!same || members[j] == 0 || labels[j] != 0) return false;
      labels[j] = count;
      return true;
    });
  }
  return labels;
}

Numbers members(const Numbers& src, std::optional<Range> range) {
  Numbers result;
  for (const Real value : src) result.push_back(range ? value >= range->low && value <= range->high : value != 0);
  return result;
}

Numbers choose(const Grid& grid, const Numbers& labels, std::int64_t max_area, std::optional<bool> on_edge) {
  std::map<Real, std::int64_t> areas;
  std::set<Real> touching;
  for (std::int64_t i = 0; i < std::ssize(labels); ++i) {
    ++areas[labels[i]];
    if (grid.is_on_edge(i)) touching.insert(labels[i]);
  }
  Numbers result;
  for (const Real label : labels)
    result.push_back(label != 0 && areas[label] <= max_area && (!on_edge || *on_edge == touching.contains(label)));
  return result;
}

Numbers relabel(const Numbers& src) {
  std::map<Real, Real> labels;
  for (const Real value : src) labels[value] = 0;
  for (Real count = 0; auto& [value, label] : labels) label = value == 0 ? 0 : ++count;
  Numbers result;
  for (const Real value : src) result.push_back(labels[value]);
  return result;
}

Numbers reconstruct_by_erosion(const Grid& grid, const Numbers& marker, const Numbers& mask) {
  Numbers heights = mask;
  Depths sources(mask.size());
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (std::isnan(marker[i])) heights[i] = NAN;
    if (!std::isnan(heights[i])) sources[i] = {std::max(marker[i], mask[i]), 0};
  }
  Numbers result;
  for (const auto& depth : flood(grid, heights, sources)) result.push_back(depth ? depth->first : NAN);
  return result;
}

Numbers watershed(const Grid& grid, const Numbers& heights, const Numbers& markers) {
  Depths depths(heights.size());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (markers[i] != 0 && !std::isnan(heights[i])) depths[i] = {heights[i], 0};
  }
  depths = flood(grid, heights, depths);
  std::vector<std::int64_t> order(heights.size());
  std::iota(order.begin(), order.end(), 0);
  const auto depth_of = [&](std::int64_t i) { return depths[i].value_or(Depth{INFINITY, INT64_MAX}); };
  std::ranges::sort(order, {}, depth_of);
  Numbers labels(heights.size());
  for (const std::int64_t i : order) {
    if (depths[i])
      labels[i] = markers[i] != 0 ? markers[i] : labels[std::ranges::min(grid.neighbours(i), {}, depth_of)];
  }
  return labels;
}

Numbers local_maxima(const Grid& grid, const Numbers& heights, Real prominence, double min_distance,
                     volume::Spacing spacing) {
  const auto beats = [&](std::int64_t j, std::int64_t i) {
    return heights[j] > heights[i] || (heights[j] == heights[i] && j < i);
  };
  std::vector<std::int64_t> peaks;
  std::vector<std::int64_t> visitor(heights.size(), -1);
  for (std::int64_t i = 0; i < std::ssize(heights); ++i) {
    bool beaten = std::isnan(heights[i]);
    spread(grid, i, [&](std::int64_t j) {
      // Either difference may round to equality, but not both.
      const bool near =
          heights[j] >= heights[i] || heights[i] - heights[j] < prominence || heights[i] - prominence < heights[j];
      if (beaten || !near || std::exchange(visitor[j], i) == i) return false;
      beaten = beats(j, i);
      return true;
    });
    if (!beaten) peaks.push_back(i);
  }
  Numbers result(heights.size());
  for (const std::int64_t i : peaks) {
    result[i] = min_distance == 0 || std::ranges::none_of(peaks, [&](std::int64_t j) {
                  const auto p = grid.point(i), q = grid.point(j);
                  const double x = (p[0] - q[0]) * spacing.x, y = (p[1] - q[1]) * spacing.y,
                               z = (p[2] - q[2]) * spacing.z;
                  return beats(j, i) && z * z + y * y + x * x < min_distance * min_distance;
                });
  }
  return result;
}

std::array<Real, 2> limits(const Numbers& src) {
  std::array<Real, 2> ends{NAN, NAN};
  for (const Real value : src) {
    if (std::isfinite(value)) ends = {std::fmin(ends[0], value), std::fmax(ends[1], value)};
  }
  return ends;
}

Numbers histogram(const Numbers& src, Range range, std::int64_t bins) {
  const std::vector<double> edges = edges_of(range, bins);
  Numbers counts(bins);
  for (const double value : src) {
    if (value >= edges.front() && value <= edges.back())
      ++counts[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
  }
  return counts;
}

std::int64_t otsu_bin(const Numbers& counts) {
  Real count = 0, sum = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) count += counts[i], sum += counts[i] * i;
  std::int64_t best = 0;
  Real lower = 0, lower_sum = 0, most = 0;
  for (std::int64_t i = 0; i < std::ssize(counts); ++i) {
    lower += counts[i], lower_sum += counts[i] * i;
    const Real gap = lower_sum / lower - (sum - lower_sum) / (count - lower);
    if (const Real score = lower * (count - lower) * gap * gap; score > most * (1 + 1e-14L)) most = score, best = i;
  }
  return best;
}

Real otsu(const Plane& src) {
  const auto [low, high] = limits(src.values);
  if (!(low < high)) return low;
  if (!is_float(src.type) && high - low < 65'536) {
    Numbers counts(static_cast<std::size_t>(high - low) + 1);
    for (const Real value : src.values) {
      if (!std::isnan(value)) ++counts[static_cast<std::size_t>(value - low)];
    }
    return low + otsu_bin(counts);
  }
  const Range range{static_cast<double>(low), static_cast<double>(high)};
  const std::int64_t bin = otsu_bin(histogram(src.values, range, 256));
  return (edges_of(range, 256)[bin] + edges_of(range, 256)[bin + 1]) / 2;
}

Measures::Measures(const Grid& grid, const Numbers& labels, Real label, const Numbers& image,
                   std::optional<Real> missing) {
  Triple end = {};
  minimum = maximum = NAN;
  for (std::int64_t i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] != label) continue;
    const auto [x, y, z] = grid.point(i);
    const Triple p{Real(x), Real(y), Real(z)};
    for (int axis = 0; axis < 3; ++axis) {
      start[axis] = area == 0 ? p[axis] : std::min(start[axis], p[axis]);
      end[axis] = std::max(end[axis], p[axis] + 1);
      centroid[axis] += p[axis];
    }
    ++area;
    const Real value = image[i];
    if (missing && (value == *missing || (std::isnan(value) && std::isnan(*missing)))) continue;
    const bool first = samples.empty();
    if (first || (!std::isnan(minimum) && !(value >= minimum))) minimum = value, minimum_at = p;
    if (first || (!std::isnan(maximum) && !(value <= maximum))) maximum = value, maximum_at = p;
    sum += value;
    samples.push_back(value);
    for (int axis = 0; axis < 3; ++axis) weighted_centroid[axis] += p[axis] * value;
  }
  for (int axis = 0; axis < 3; ++axis) {
    extent[axis] = end[axis] - start[axis];
    centroid[axis] /= area;
    weighted_centroid[axis] = sum != 0 && std::isfinite(sum) ? weighted_centroid[axis] / sum : NAN;
  }
  const Real count = samples.size();
  mean = sum / count;
  Real excess = 0;
  for (const Real value : samples) excess += value - minimum;
  for (const Real value : samples) variance += std::pow(value - minimum - excess / count, 2);
  variance /= count;
  if (!std::isnan(minimum)) std::ranges::sort(samples);
}

Real Measures::percentile(double percent) const {
  if (std::isnan(minimum)) return NAN;
  const double rank = percent / 100 * (static_cast<double>(samples.size()) - 1);
  const Real low = samples[std::floor(rank)], high = samples[std::ceil(rank)], part = rank - std::floor(rank);
  return low == high ? low : low * (1 - part) + high * part;
}

}  // namespace tamis::reference
