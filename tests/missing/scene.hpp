// Random cases with missing samples, for images and volumes alike.
#pragma once

#include "reference/missing.hpp"
#include "volume/scene.hpp"

namespace tamis::test {

/// An image is a volume with one slice that goes to the functions for images.
struct HoleyScene : VolumeScene {
  bool is_image;
  Missing missing;
  reference::Real out;  ///< What a missing output gets.

  [[nodiscard]] reference::Holes holes() const;

  /// Calls `use(src, dst, options)` with the views and the options for images, or those for volumes.
  template <class Options, class VolumeOptions, class Use>
  void call(volume::ConstView from, volume::View to, Use use) const {
    auto of_volume = options<VolumeOptions>();
    of_volume.missing = missing;
    if (!is_image) return use(from, to, of_volume);
    Options of_image{
        .border = border.x, .border_value = images.border_value, .skip_alpha = images.skip_alpha, .missing = missing};
    if (region) of_image.region = region->slice();
    if constexpr (requires { of_image.anchor; }) {
      if (anchor) of_image.anchor = {anchor->x, anchor->y};
    }
    if constexpr (requires { of_image.rounding; }) of_image.rounding = images.rounding;
    use(from.front, to.front, of_image);
  }

  /// Cells in the form that the function for such a src takes.
  [[nodiscard]] static ConstView cells_for(ConstView src, const Operand& cells) { return cells.beside(src); }
  [[nodiscard]] volume::ConstView cells_for(volume::ConstView src, const Operand& cells) const {
    return window.of(cells.beside(src.front));
  }
  [[nodiscard]] Size window_for(ConstView /*src*/) const { return window.size.slice(); }
  [[nodiscard]] volume::Size window_for(volume::ConstView /*src*/) const { return window.size; }

  /// `define(src)` gives each output at a pixel, or nothing if it is missing.
  using Definition = std::function<std::optional<reference::Expected>(Point)>;
  [[nodiscard]] Case as_case(const std::string& name, const Run& run,
                             const std::function<Definition(const reference::Plane&)>& define) const;
};

/// Its samples times its cells are at most about `max_steps`. dst has src's type unless `any_output`.
HoleyScene draw_holey_scene(double max_steps, bool any_output, bool needs_a_value);

/// The automatic choice, and each of these methods.
std::vector<BackEnd> back_ends_named(Family family, std::initializer_list<std::string_view> names);

}  // namespace tamis::test
