// The exact Euclidean distance transform of volumes, and that by value of images, which are volumes of one slice.
//
// Each voxel has a kind: all sites are one, and the other voxels are one more, or one for each value. A voxel measures
// to the nearest of another kind: first along z (runs.hpp), then within its plane of y and z, then anywhere.
#pragma once

#include <array>

#include "core/method.hpp"
#include "core/rounding.hpp"
#include "core/volume/views.hpp"

namespace tamis::detail {

/// As `DistanceMap`.
struct VolumeDistanceMap {
  volume::ConstView src;
  Range sites;
  bool by_value;
  volume::Cuboid region;
  volume::Spacing spacing;
  double max_distance;
  bool signed_distance;
  Rounding rounding;
  volume::View distance;
  volume::View squared;
  volume::View nearest;                     ///< It has two channels for an image.
  std::array<int, 3> channels = {0, 1, 2};  ///< Those of `nearest` that x, y and z go to.

  [[nodiscard]] TAMIS_HD bool isotropic() const { return spacing.x == spacing.y && spacing.x == spacing.z; }
  /// Whether a voxel's nearest may be something other than a site.
  [[nodiscard]] TAMIS_HD bool has_kinds() const { return by_value || signed_distance; }
  /// The slices of the region, in all the volumes.
  [[nodiscard]] std::int64_t planes() const { return src.front.batch * region.depth; }

  /// Methods keep whole slices, so they want z to be the longer of y and z.
  [[nodiscard]] VolumeDistanceMap with_small_slices() const {
    return src.depth >= src.size().height ? *this : turned();
  }

  /// The same job with y and z swapped.
  [[nodiscard]] VolumeDistanceMap turned() const {
    VolumeDistanceMap job = *this;
    job.src = with_y_and_z_swapped(src);
    for (volume::View* output : {&job.distance, &job.squared, &job.nearest}) *output = with_y_and_z_swapped(*output);
    job.region = {region.x, region.z, region.y, region.width, region.depth, region.height};
    job.spacing = {spacing.x, spacing.z, spacing.y};
    job.channels = {channels[0], channels[2], channels[1]};
    return job;
  }

  /// A row has no stride of its own, so the job must have one slice, or else slices of one voxel with no gaps.
  [[nodiscard]] VolumeDistanceMap with_x_and_z_swapped() const {
    VolumeDistanceMap job = *this;
    const auto turn = [](auto& view) {
      if (view.empty()) return;
      std::swap(view.depth, view.front.size.width);
      view.slice_stride = view.front.pixel_bytes();
    };
    turn(job.src), turn(job.distance), turn(job.squared), turn(job.nearest);
    job.region = {region.z, region.y, region.x, region.depth, region.height, region.width};
    job.spacing = {spacing.z, spacing.y, spacing.x};
    job.channels = {channels[2], channels[1], channels[0]};
    return job;
  }

  /// The square of so many steps: as a whole number of them if the job is isotropic, or as a double.
  template <class Number>
  TAMIS_HD static Number square(std::int64_t steps, double spacing) {
    if constexpr (std::is_integral_v<Number>) {
      return static_cast<Number>(steps * steps);
    } else {
      const double length = unfused_product(static_cast<double>(steps), spacing);
      return unfused_product(length, length);
    }
  }

  /// Every method adds the three squares in this order.
  template <class Number>
  [[nodiscard]] TAMIS_HD Number square(volume::Point from, volume::Point to) const {
    return square<Number>(to.z - from.z, spacing.z) + square<Number>(to.y - from.y, spacing.y) +
           square<Number>(to.x - from.x, spacing.x);
  }

  /// Writes every output for `voxel` of volume `item`. A `found` whose x is negative is none.
  TAMIS_HD void write(std::int64_t item, volume::Point voxel, volume::Point found, bool negate) const {
    write(item, voxel, found, found.x < 0 ? 0 : square<std::int64_t>(voxel, found), negate);
  }

  /// The same, given the square of the way there in `steps`. An isotropic job needs `found` only for `nearest`.
  TAMIS_HD void write(std::int64_t item, volume::Point voxel, volume::Point found, std::int64_t steps,
                      bool negate) const {
    double area =
        isotropic() ? static_cast<double>(steps) * square<double>(1, spacing.x) : square<double>(voxel, found);
    const bool none = found.x < 0 || sqrt(area) > max_distance;
    if (none) area = HUGE_VAL, found = {-1, -1, -1};

    const auto address = [&](const volume::View& view) {
      return static_cast<std::byte*>(view.front.data) + item * view.front.batch_stride +
             (voxel.z - region.z) * view.slice_stride + (voxel.y - region.y) * view.front.row_stride +
             (voxel.x - region.x) * view.front.pixel_bytes();
    };
    const double sign = negate ? -1 : 1;
    if (!distance.empty()) store_number(distance.front.type, address(distance), sign * sqrt(area), rounding);
    if (const Type type = squared.front.type; !squared.empty()) {
      if (is_wide_integer(type) && !none && isotropic() && spacing.x == 1)
        *reinterpret_cast<std::int64_t*>(address(squared)) = !negate ? steps : type == Type::i64 ? -steps : 0;
      else
        store_number(type, address(squared), sign * area, rounding);
    }
    if (nearest.empty()) return;
    const auto write_place = [&](int channel, std::int64_t place) {
      if (channel >= nearest.front.channels) return;
      if (nearest.front.type == Type::i16)
        reinterpret_cast<std::int16_t*>(address(nearest))[channel] = static_cast<std::int16_t>(place);
      else
        reinterpret_cast<std::int32_t*>(address(nearest))[channel] = static_cast<std::int32_t>(place);
    };
    write_place(channels[0], found.x), write_place(channels[1], found.y), write_place(channels[2], found.z);
  }
};

/// What the passes within a slice need to know of a voxel.
enum VoxelFlag : std::uint8_t { site_flag = 1, new_kind_along_x = 2, new_kind_along_y = 4 };

/// It has no branch, so that loops over it vectorise.
template <class T, class IsSite>
TAMIS_HD bool differ_in_kind(T a, T b, const IsSite& is_site, bool by_value) {
  const int unequal = int{value_of(a) != value_of(b)} & (int{!is_nan(a)} | int{!is_nan(b)});
  return (int{is_site(a) != is_site(b)} | (int{by_value} & int{!is_site(a)} & unequal)) != 0;
}

template <>
Methods<VolumeDistanceMap> cpu_methods();
template <>
Methods<VolumeDistanceMap> cuda_methods();

}  // namespace tamis::detail
