// Views describe images in memory that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tamis/device.hpp"
#include "tamis/error.hpp"
#include "tamis/types.hpp"

namespace tamis {

namespace detail {
TAMIS_API void check_crop(Rect part, Size whole);
TAMIS_API void check_item(std::int64_t index, std::int64_t batch);
}  // namespace detail

/// A batch of equally sized images with interleaved channels. Use it as `View` or `ConstView`.
///
/// Strides are in bytes, multiples of the sample size, and may be negative. Rows may not overlap each other.
template <class Void>
struct BasicView {
  Void* data = nullptr;  ///< The first sample of the top row of the first image.
  Type type = Type::u8;
  Size size = {};
  int channels = 1;
  std::ptrdiff_t row_stride = 0;
  std::int64_t batch = 1;  ///< Images in a batch are independent of each other: this is not depth.
  std::ptrdiff_t batch_stride = 0;
  Device device = {};

  template <class T>
  using Pointer = std::conditional_t<std::is_const_v<Void>, const T*, T*>;

  [[nodiscard]] constexpr bool empty() const { return size.width == 0 || size.height == 0 || batch == 0; }
  [[nodiscard]] constexpr std::ptrdiff_t pixel_bytes() const { return std::ptrdiff_t{channels} * size_of(type); }
  [[nodiscard]] constexpr std::ptrdiff_t row_bytes() const { return size.width * pixel_bytes(); }

  /// The start of row `y` of image `index`, unchecked.
  template <class T = std::byte>
  [[nodiscard]] Pointer<T> row(std::int64_t y, std::int64_t index = 0) const {
    return reinterpret_cast<Pointer<T>>(static_cast<Pointer<std::byte>>(data) + y * row_stride + index * batch_stride);
  }

  /// The same part of every image, as an image in its own right: a filter puts its border at the crop's edge.
  /// To filter a part with its real neighbours, use the option `region`.
  [[nodiscard]] BasicView crop(Rect part) const {
    detail::check_crop(part, size);
    BasicView result = *this;
    if (data != nullptr) result.data = row(part.y) + part.x * pixel_bytes();
    result.size = part.size();
    return result;
  }

  /// One image of the batch.
  [[nodiscard]] BasicView item(std::int64_t index) const {
    detail::check_item(index, batch);
    BasicView result = *this;
    if (data != nullptr) result.data = row(0, index);
    result.batch = 1;
    return result;
  }

  /// A batch that starts with this image, its images `stride` bytes apart.
  [[nodiscard]] constexpr BasicView batched(std::int64_t count, std::ptrdiff_t stride) const {
    return {data, type, size, channels, row_stride, count, stride, device};
  }

  template <class Const>
    requires(std::is_same_v<Const, const void> && !std::is_const_v<Void>)
  constexpr operator BasicView<Const>() const {
    return {data, type, size, channels, row_stride, batch, batch_stride, device};
  }
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

template <class T>
using ViewOf = std::conditional_t<std::is_const_v<T>, ConstView, View>;

/// A view of host memory. A `row_stride` of 0 means that rows have no padding.
template <class T>
constexpr ViewOf<T> host_view(T* data, Size size, std::ptrdiff_t row_stride = 0, int channels = 1) {
  ViewOf<T> view{data, type_of<T>, size, channels, row_stride};
  // Unsigned, so that a nonsensical size reaches a filter's checks without overflowing here.
  if (row_stride == 0) view.row_stride = static_cast<std::ptrdiff_t>(sizeof(T) * size.width * channels);
  return view;
}

/// A view of memory that a GPU can reach: device, managed or pinned.
template <class T>
constexpr ViewOf<T> cuda_view(T* data, Size size, std::ptrdiff_t row_stride = 0, int channels = 1) {
  ViewOf<T> view = host_view(data, size, row_stride, channels);
  view.device = Cuda{};
  return view;
}

}  // namespace tamis
