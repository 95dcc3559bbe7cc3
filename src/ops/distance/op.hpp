// The exact Euclidean distance transform.
#pragma once

#include "core/method.hpp"
#include "core/rounding.hpp"
#include "tamis/distance.hpp"

namespace tamis::detail {

/// For each pixel of the region, its nearest site anywhere in src. The region is not empty, and no output overlaps src.
struct DistanceMap {
  ConstView src;
  Range sites;
  Rect region;
  Spacing spacing;
  double max_distance;  ///< +Inf for no limit.
  bool signed_distance;
  Rounding rounding;
  View distance;  ///< An output that is not wanted is empty.
  View squared;
  View nearest;

  /// With equal spacings, sites can be compared in integers.
  [[nodiscard]] TAMIS_HD bool isotropic() const { return spacing.x == spacing.y; }

  /// The squared length of a step, whose squares `Whole` holds.
  template <class Whole>
  [[nodiscard]] TAMIS_HD double square_of(Whole dx, Whole dy) const {
    if (isotropic()) return static_cast<double>(dx * dx + dy * dy) * unfused_product(spacing.x, spacing.x);
    return scaled_square(static_cast<double>(dx), spacing.x) + scaled_square(static_cast<double>(dy), spacing.y);
  }

  /// Writes every output for `pixel` of image `item`. Both points are in src's coordinates; a `site` whose x is
  /// negative is none. `inside` says that the pixel is a site of a signed map, and `site` the nearest that is not.
  TAMIS_HD void write(std::int64_t item, Point pixel, Point site, bool inside = false) const {
    const std::int64_t dx = pixel.x - site.x;
    const std::int64_t dy = pixel.y - site.y;
    const std::int64_t steps = site.x < 0 ? 0 : dx * dx + dy * dy;
    double square = site.x < 0 ? 0 : square_of(dx, dy);
    double length = sqrt(square);
    const bool none = site.x < 0 || length > max_distance;
    if (none) square = length = HUGE_VAL, site = {-1, -1};

    const auto address = [&](const View& view) {
      return static_cast<std::byte*>(view.data) + item * view.batch_stride + (pixel.y - region.y) * view.row_stride +
             (pixel.x - region.x) * view.pixel_bytes();
    };
    if (!distance.empty()) store_number(distance.type, address(distance), inside ? -length : length, rounding);
    if (!squared.empty()) {
      if (is_wide_integer(squared.type) && !none && spacing.x == 1 && spacing.y == 1) {
        *reinterpret_cast<std::int64_t*>(address(squared)) = !inside ? steps : squared.type == Type::i64 ? -steps : 0;
      } else {
        store_number(squared.type, address(squared), inside ? -square : square, rounding);
      }
    }
    if (!nearest.empty()) {
      const auto store = [&](auto* pair) { pair[0] = site.x, pair[1] = site.y; };
      if (nearest.type == Type::i16)
        store(reinterpret_cast<std::int16_t*>(address(nearest)));
      else
        store(reinterpret_cast<std::int32_t*>(address(nearest)));
    }
  }

 private:
  TAMIS_HD static double scaled_square(double steps, double spacing) {
    const double length = unfused_product(steps, spacing);
    return unfused_product(length, length);
  }
};

template <>
Methods<DistanceMap> cpu_methods();
template <>
Methods<DistanceMap> cuda_methods();

}  // namespace tamis::detail
