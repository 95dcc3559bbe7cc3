#include <algorithm>

#include "reference/filters.hpp"

namespace tamis::reference {

Sites::Sites(const Plane& src, double low, double high, bool inside, double spacing_x, double spacing_y)
    : rows_(src.size.height), spacing_x_(spacing_x), spacing_y_(spacing_y) {
  for (std::int64_t y = 0; y < src.size.height; ++y) {
    for (std::int64_t x = 0; x < src.size.width; ++x) {
      if ((low <= src(x, y) && src(x, y) <= high) == inside) rows_[y].push_back(x);
    }
  }
}

bool Sites::contains(Point p) const {
  return p.y >= 0 && p.y < std::ssize(rows_) && std::ranges::binary_search(rows_[p.y], p.x);
}

Real Sites::squared_distance(Point p, Point q) const {
  const Real dx = (p.x - q.x) * spacing_x_;
  const Real dy = (p.y - q.y) * spacing_y_;
  return dx * dx + dy * dy;
}

// Tries the sites to either side of p in each row, outwards, until the rows alone are too far away.
std::optional<Point> Sites::nearest(Point p) const {
  std::optional<Point> best;
  const auto nearer = [&](Point q) { return !best || squared_distance(p, q) < squared_distance(p, *best); };
  for (const int step : {-1, 1}) {
    for (std::int64_t y = p.y; y >= 0 && y < std::ssize(rows_) && nearer({p.x, y}); y += step) {
      const auto right = std::ranges::lower_bound(rows_[y], p.x);
      if (right != rows_[y].end() && nearer({right[0], y})) best = {right[0], y};
      if (right != rows_[y].begin() && nearer({right[-1], y})) best = {right[-1], y};
    }
  }
  return best;
}

}  // namespace tamis::reference
