// One channel of one image, and what lies beyond its edge.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reference/samples.hpp"

namespace tamis::reference {

/// Also serves for weights and masks.
struct Plane {
  Type type = Type::u8;
  Size size = {};
  std::vector<Real> values = std::vector<Real>(size.area());

  Real& operator()(std::int64_t x, std::int64_t y) { return values[y * size.width + x]; }
  Real operator()(std::int64_t x, std::int64_t y) const { return values[y * size.width + x]; }
};

/// The index that stands for `i` on an axis of `length`, or -1 for none.
inline std::int64_t source_index(std::int64_t i, std::int64_t length, Border border) {
  while (i < 0 || i >= length) {
    switch (border) {
      case Border::replicate: return i < 0 ? 0 : length - 1;
      case Border::reflect: i = i < 0 ? -1 - i : 2 * length - 1 - i; break;
      case Border::mirror: i = length == 1 ? 0 : (i < 0 ? -i : 2 * length - 2 - i); break;
      case Border::wrap: i = (i % length + length) % length; break;
      default: return -1;
    }
  }
  return i;
}

/// How a window lies on a plane.
struct Window {
  Size size = {};
  Point anchor = {};
  Border border = Border::replicate;
  Real border_value = 0;
  bool reflected = false;  ///< Cell i sees p + anchor - i, not p - anchor + i.

  /// Calls `visit(i, j, sample)` for each cell that counts when the anchor is on `p`.
  template <class Visit>
  void for_each(const Plane& plane, Point p, Visit visit) const {
    const int direction = reflected ? -1 : 1;
    std::vector<std::int64_t> columns(size.width);
    for (std::int64_t i = 0; i < size.width; ++i) {
      columns[i] = source_index(p.x + direction * (i - anchor.x), plane.size.width, border);
    }
    for (std::int64_t j = 0; j < size.height; ++j) {
      const std::int64_t y = source_index(p.y + direction * (j - anchor.y), plane.size.height, border);
      for (std::int64_t i = 0; i < size.width; ++i) {
        if (columns[i] >= 0 && y >= 0) {
          visit(i, j, plane(columns[i], y));
        } else if (border == Border::constant) {
          visit(i, j, border_value);
        }
      }
    }
  }
};

}  // namespace tamis::reference
