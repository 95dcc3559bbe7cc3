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

/// For a volume, which the reference sees as a tall plane of one slice below another. So it sees its window, too.
struct Slices {
  std::int64_t height;  ///< Of the volume.
  std::int64_t window_depth;
  std::int64_t anchor_z;
  Border border_y;
  Border border_z;
};

/// How a window lies on a plane.
struct Window {
  Size size = {};
  Point anchor = {};
  Border border = Border::replicate;
  Real border_value = 0;
  bool reflected = false;  ///< Cell i sees p + anchor - i, not p - anchor + i.
  std::optional<Slices> slices = {};

  /// Of a separable filter.
  [[nodiscard]] std::int64_t taps() const {
    return size.width + (slices ? size.height / slices->window_depth + slices->window_depth : size.height);
  }

  /// Calls `visit(i, j, sample)` for each cell that counts when the anchor is on `p`.
  template <class Visit>
  void for_each(const Plane& plane, Point p, Visit visit) const {
    const int direction = reflected ? -1 : 1;
    std::vector<std::int64_t> columns(size.width);
    for (std::int64_t i = 0; i < size.width; ++i) {
      columns[i] = source_index(p.x + direction * (i - anchor.x), plane.size.width, border);
    }
    const auto [height, depth, anchor_z, border_y, border_z] =
        slices.value_or(Slices{plane.size.height, 1, 0, border, border});
    const bool constant = border == Border::constant || border_y == Border::constant || border_z == Border::constant;
    const std::int64_t rows = size.height / depth;
    for (std::int64_t j = 0; j < size.height; ++j) {
      const std::int64_t y = source_index(p.y % height + direction * (j % rows - anchor.y), height, border_y);
      const std::int64_t z =
          source_index(p.y / height + direction * (j / rows - anchor_z), plane.size.height / height, border_z);
      for (std::int64_t i = 0; i < size.width; ++i) {
        if (columns[i] >= 0 && y >= 0 && z >= 0) {
          visit(i, j, plane(columns[i], z * height + y));
        } else if (constant) {
          visit(i, j, border_value);
        }
      }
    }
  }
};

}  // namespace tamis::reference
