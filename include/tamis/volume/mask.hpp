#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tamis/volume/view.hpp"

namespace tamis::volume {

/// The cells of a window in three dimensions that count, for morphology and rank filters. Cheap to copy.
///
/// A mask made from a view refers to the caller's memory. Host memory must live until the filter returns, GPU memory
/// until it has run.
class TAMIS_API Mask {
 public:
  /// A full cuboid, so that options read `{.window = {5, 5, 3}}`.
  Mask(std::int64_t width, std::int64_t height, std::int64_t depth) : size_{width, height, depth} {}
  Mask(Size size) : size_(size) {}

  /// The cells where `cells`, one channel of `u8`, is not 0.
  explicit Mask(ConstView cells) : size_(cells.size()), cells_(cells) {}

  /// The three lines through the middle cell.
  static Mask cross(Size size);

  /// The cells within `radius` of the centre, in a cube of side 2 x `radius` + 1.
  static Mask ball(std::int64_t radius);

  /// The cells with (x / `radius_x`)^2 + (y / `radius_y`)^2 + (z / `radius_z`)^2 <= 1, from the centre. Each side is
  /// 2 x floor(radius) + 1. A ball of r microns has the radii r / spacing.
  static Mask ellipsoid(double radius_x, double radius_y, double radius_z);

  /// A grey mask: the same cells, each with a height. `heights` is one channel of the mask's size: `i32` for an
  /// integer volume; `i32`, `f32` or `f64` for a float one.
  [[nodiscard]] Mask with_heights(ConstView heights) const {
    Mask result = *this;
    result.heights_ = heights;
    return result;
  }

  [[nodiscard]] Size size() const { return size_; }
  /// Empty for a full cuboid.
  [[nodiscard]] const std::optional<ConstView>& cells() const { return cells_; }
  /// Empty for a flat mask.
  [[nodiscard]] const std::optional<ConstView>& heights() const { return heights_; }

 private:
  template <class IsSet>
  static Mask drawn(const char* function, Size size, IsSet is_set);

  Size size_;
  std::optional<ConstView> cells_;
  std::optional<ConstView> heights_;
  std::shared_ptr<const void> memory_;
};

}  // namespace tamis::volume
