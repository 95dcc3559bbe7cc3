// The vocabulary of volumes. x runs along a row, y from row to row, and z from slice to slice.
#pragma once

#include <cstdint>

#include "tamis/types.hpp"

namespace tamis::volume {

enum class Axis : std::uint8_t { x, y, z };

struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;

  [[nodiscard]] constexpr std::int64_t count() const { return width * height * depth; }
  [[nodiscard]] constexpr tamis::Size slice() const { return {width, height}; }
  friend constexpr bool operator==(Size, Size) = default;
};

struct Point {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;

  friend constexpr bool operator==(Point, Point) = default;
};

struct Cuboid {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;

  [[nodiscard]] constexpr Point corner() const { return {x, y, z}; }
  [[nodiscard]] constexpr Size size() const { return {width, height, depth}; }
  [[nodiscard]] constexpr Rect slice() const { return {x, y, width, height}; }
  friend constexpr bool operator==(Cuboid, Cuboid) = default;
};

/// The distance between neighbouring voxels' centres.
struct Spacing {
  double x = 1;
  double y = 1;
  double z = 1;
};

/// An option that is one value for all axes, or one for each: `.sigma = 2`, or `.sigma = {2, 2, 0.5}`.
template <class T>
struct PerAxis {
  constexpr PerAxis(T all = {}) : x(all), y(all), z(all) {}
  constexpr PerAxis(T x, T y, T z) : x(x), y(y), z(z) {}

  T x;
  T y;
  T z;

  friend constexpr bool operator==(PerAxis, PerAxis) = default;
};

/// A cell beyond the volume along any axis whose border is `constant` has the `border_value`, and along any whose
/// border is `ignore` it does not count. Those two cannot be mixed.
using Borders = PerAxis<Border>;

}  // namespace tamis::volume
