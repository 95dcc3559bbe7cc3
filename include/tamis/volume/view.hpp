// Views of volumes in memory that someone else owns.
#pragma once

#include "tamis/view.hpp"
#include "tamis/volume/types.hpp"

namespace tamis::detail {
TAMIS_API void check_volume_crop(volume::Cuboid part, volume::Size whole);
TAMIS_API void check_slice(std::int64_t z, std::int64_t depth);
}  // namespace tamis::detail

namespace tamis::volume {

/// A batch of equally sized volumes, each a stack of images. Use it as `View` or `ConstView`.
///
/// The slice stride is in bytes, a multiple of the sample size, and may be negative or less than the row stride.
template <class Void>
struct BasicView {
  /// The first slice of every volume. It gives their type, channels, batch and device.
  tamis::BasicView<Void> front = {};
  std::int64_t depth = 0;
  std::ptrdiff_t slice_stride = 0;

  [[nodiscard]] constexpr Size size() const { return {front.size.width, front.size.height, depth}; }
  [[nodiscard]] constexpr bool empty() const { return front.empty() || depth == 0; }

  /// Slice `z` of every volume, as a batch of images.
  [[nodiscard]] tamis::BasicView<Void> slice(std::int64_t z) const {
    detail::check_slice(z, depth);
    return front.batched(depth, slice_stride).item(z).batched(front.batch, front.batch_stride);
  }

  /// Every slice of one volume, as a batch of images: the form that `copy` and the pointwise functions take.
  [[nodiscard]] tamis::BasicView<Void> slices(std::int64_t index = 0) const {
    return front.item(index).batched(depth, slice_stride);
  }

  /// The same part of every volume, as a volume in its own right: a filter puts its border at the crop's edge.
  [[nodiscard]] BasicView crop(Cuboid part) const {
    detail::check_volume_crop(part, size());
    return {(part.depth > 0 ? slice(part.z) : front).crop(part.slice()), part.depth, slice_stride};
  }

  /// One volume of the batch.
  [[nodiscard]] BasicView item(std::int64_t index) const { return {front.item(index), depth, slice_stride}; }

  /// A batch that starts with this volume, its volumes `stride` bytes apart.
  [[nodiscard]] constexpr BasicView batched(std::int64_t count, std::ptrdiff_t stride) const {
    return {front.batched(count, stride), depth, slice_stride};
  }

  template <class Const>
    requires(std::is_same_v<Const, const void> && !std::is_const_v<Void>)
  constexpr operator BasicView<Const>() const {
    return {front, depth, slice_stride};
  }
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// One volume whose slices are a batch of images, such as the pages of a file: `stack(image.view())`.
template <class Void>
constexpr BasicView<Void> stack(const tamis::BasicView<Void>& images) {
  return {images.batched(1, 0), images.batch, images.batch_stride};
}

/// A view of host memory. A stride of 0 means that there is no padding between rows, or between slices.
template <class T>
constexpr auto host_view(T* data, Size size, std::ptrdiff_t row_stride = 0, std::ptrdiff_t slice_stride = 0,
                         int channels = 1) {
  const ViewOf<T> front = tamis::host_view(data, size.slice(), row_stride, channels);
  // Unsigned, so that a nonsensical size reaches a filter's checks without overflowing here.
  const auto packed = static_cast<std::ptrdiff_t>(static_cast<std::size_t>(front.row_stride) * size.height);
  return stack(front.batched(size.depth, slice_stride != 0 ? slice_stride : packed));
}

/// A view of memory that a GPU can reach: device, managed or pinned.
template <class T>
constexpr auto cuda_view(T* data, Size size, std::ptrdiff_t row_stride = 0, std::ptrdiff_t slice_stride = 0,
                         int channels = 1) {
  auto view = volume::host_view(data, size, row_stride, slice_stride, channels);
  view.front.device = Cuda{};
  return view;
}

}  // namespace tamis::volume
