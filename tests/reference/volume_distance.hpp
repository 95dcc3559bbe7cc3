// The distance transform of a volume, by trying every voxel that could be nearer than the best so far.
#pragma once

#include <cmath>

#include "reference/plane.hpp"
#include "tamis/volume/distance.hpp"

namespace tamis::reference {

class VolumeDistances {
 public:
  /// `src` has one slice below another.
  VolumeDistances(const Plane& src, volume::Size size, const volume::DistanceOptions& options)
      : src_(src), size_(size), options_(options) {}

  [[nodiscard]] bool is_site(volume::Point p) const {
    return options_.sites.low <= at(p) && at(p) <= options_.sites.high;
  }

  /// Whether `p` may measure to `q`.
  [[nodiscard]] bool counts_for(volume::Point p, volume::Point q) const {
    if (q.x < 0 || q.y < 0 || q.z < 0 || q.x >= size_.width || q.y >= size_.height || q.z >= size_.depth) return false;
    if (is_site(p)) return is_site(q) != options_.signed_distance;
    return is_site(q) || (options_.by_value && at(p) != at(q) && !(std::isnan(at(p)) && std::isnan(at(q))));
  }

  [[nodiscard]] Real squared(volume::Point p, volume::Point q) const {
    const Real x = (p.x - q.x) * Real{options_.spacing.x};
    const Real y = (p.y - q.y) * Real{options_.spacing.y};
    const Real z = (p.z - q.z) * Real{options_.spacing.z};
    return x * x + y * y + z * z;
  }

  [[nodiscard]] std::optional<volume::Point> nearest(volume::Point p) const {
    std::optional<volume::Point> best;
    Real least = 1e300;
    // Both ways from p along one axis, for as long as that axis alone leaves a chance.
    const auto outward = [&](volume::Point from, std::int64_t volume::Point::* axis, std::int64_t length, auto visit) {
      for (volume::Point q = from; q.*axis < length && squared(p, q) < least; ++(q.*axis)) visit(q);
      for (volume::Point q = from; --(q.*axis) >= 0 && squared(p, q) < least;) visit(q);
    };
    outward(p, &volume::Point::z, size_.depth, [&](volume::Point in_slice) {
      outward(in_slice, &volume::Point::y, size_.height, [&](volume::Point in_row) {
        outward(in_row, &volume::Point::x, size_.width, [&](volume::Point q) {
          if (counts_for(p, q)) best = q, least = squared(p, q);
        });
      });
    });
    return best;
  }

 private:
  [[nodiscard]] Real at(volume::Point p) const { return src_(p.x, p.z * size_.height + p.y); }

  const Plane& src_;
  volume::Size size_;
  volume::DistanceOptions options_;
};

}  // namespace tamis::reference
