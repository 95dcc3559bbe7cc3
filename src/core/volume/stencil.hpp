// A window on volumes, and how it becomes the stencils on images that the operations take.
#pragma once

#include <functional>

#include "core/call.hpp"
#include "core/stencil.hpp"
#include "core/volume/views.hpp"

namespace tamis::detail {

/// As `Stencil`, with a third axis and a border for each.
struct VolumeStencil {
  volume::ConstView src;
  volume::View dst;
  volume::Size window;
  volume::Point origin;
  volume::Borders border;
  double border_value;
  int channels;
  Rounding rounding;
  Type result;
  Epilogue epilogue = {};  ///< Its `other` has the first slices of `other()`.
  std::ptrdiff_t other_slice_stride = 0;

  [[nodiscard]] bool empty() const { return dst.empty() || channels == 0; }
  [[nodiscard]] volume::ConstView other() const { return {epilogue.other, dst.depth, other_slice_stride}; }
  [[nodiscard]] bool has_border(Border kind) const { return border.x == kind || border.y == kind || border.z == kind; }

  /// Whether each slice of dst depends on just one slice, which lies within src.
  [[nodiscard]] bool stays_in_slices() const {
    return window.depth == 1 && lies_within(origin.z, dst.depth, src.depth);
  }
  /// The border that serves for both x and y; none if they differ and the windows reach both.
  [[nodiscard]] std::optional<Border> border_in_slices() const;

  /// Whether `for_each_batch` gives stencils with no depth.
  [[nodiscard]] bool is_flat() const { return stays_in_slices() && border_in_slices(); }

  /// For a stencil without a region.
  [[nodiscard]] Reach reach() const;

  /// Sends the results, as they are and for every channel, to an intermediate volume instead.
  void write_to(const volume::View& intermediate) {
    dst = intermediate;
    channels = intermediate.front.channels;
    result = intermediate.front.type;
    epilogue = {};
  }
};

/// The same work with y and z swapped, if that keeps a window of one row within slices. Its cells keep their order.
VolumeStencil flat_if_possible(VolumeStencil stencil);

/// The same work, as a volume of one slice.
VolumeStencil as_volume(const Stencil& stencil);
inline VolumeStencil as_volume(const VolumeStencil& stencil) { return stencil; }

template <class Void>
volume::BasicView<Void> as_volume(const BasicView<Void>& view) {
  return {view, 1};
}
template <class Void>
volume::BasicView<Void> as_volume(const volume::BasicView<Void>& view) {
  return view;
}

constexpr volume::Borders with_constant_for_ignore(volume::Borders borders) {
  const auto of = [](Border border) { return border == Border::ignore ? Border::constant : border; };
  return {of(borders.x), of(borders.y), of(borders.z)};
}

/// Counts the window toward a description's reach, and says whether there is anything to compute.
bool has_work(const VolumeStencil& stencil, const Call& call);

/// Calls `work` with stencils on images, as few as the strides allow, that together do what `stencil` does. They have a
/// `depth` unless it stays in slices and has one border there.
void for_each_batch(const VolumeStencil& stencil, Call& call, const std::function<void(const Stencil&)>& work);

}  // namespace tamis::detail
