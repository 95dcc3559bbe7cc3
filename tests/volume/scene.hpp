// Random cases on volumes. Each volume lies in one tall image, so the canvases and the property of images serve.
#pragma once

#include "support/property.hpp"
#include "tamis/volume.hpp"

namespace tamis::test {

/// How the rows of a tall image make up a volume.
struct Stacking {
  volume::Size size;
  bool interleaved = false;  ///< Whether the slices take turns, row by row.

  [[nodiscard]] Size tall() const { return {size.width, size.height * size.depth}; }

  template <class Void>
  [[nodiscard]] volume::BasicView<Void> of(BasicView<Void> image) const {
    const std::ptrdiff_t row = image.row_stride;
    image.size = size.slice();
    if (interleaved) image.row_stride = row * size.depth;
    return {image, size.depth, interleaved ? row : row * size.height};
  }

  [[nodiscard]] volume::Point voxel(Point p) const {
    return interleaved ? volume::Point{p.x, p.y / size.depth, p.y % size.depth}
                       : volume::Point{p.x, p.y % size.height, p.y / size.height};
  }
};

struct VolumeScene {
  Scene images;  ///< It has no region and no anchor, and its border is that along x.
  Stacking src;
  Stacking dst;
  Stacking window;
  std::optional<volume::Cuboid> region = {};
  std::optional<volume::Point> anchor = {};
  volume::Borders border = {};

  /// A family's options, with the fields that they all have.
  template <class Options>
  [[nodiscard]] Options options() const {
    Options result{
        .border = border, .border_value = images.border_value, .region = region, .skip_alpha = images.skip_alpha};
    if constexpr (requires { result.anchor; }) result.anchor = anchor;
    if constexpr (requires { result.rounding; }) result.rounding = images.rounding;
    return result;
  }

  [[nodiscard]] reference::Window placed_window(bool reflected = false) const;
  /// The voxel of src that an output lies on, and its pixel in the plane that an oracle gets.
  [[nodiscard]] volume::Point voxel(const Output& output) const;
  [[nodiscard]] Point pixel(const Output& output) const;

  /// The oracle's plane has one slice below another.
  using Run = std::function<void(volume::ConstView, volume::View, const Execution&)>;
  [[nodiscard]] Case as_case(const std::string& call, const Run& run,
                             const std::function<Oracle(const reference::Plane&)>& oracle) const;
};

volume::Size draw_volume_window();

/// src has at most about `max_samples`, and dst has its type.
VolumeScene draw_volume_scene(volume::Size window, double max_samples, std::optional<int> channels = {});

/// Those of `back_ends(family)` whose method is automatic, general or one of `tuned`.
std::vector<BackEnd> volume_back_ends(Family family, std::initializer_list<std::string_view> tuned = {});

/// Adds the method for flat masks that only volumes have.
std::vector<BackEnd> with_layers(std::vector<BackEnd> back_ends);

}  // namespace tamis::test
