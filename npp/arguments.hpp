// An entry point's arguments, with their C++ types turned into values so that one adapter serves many functions.
#pragma once

#include <npp.h>

#include <array>

#include "tamis/types.hpp"

namespace tamis::npp {

template <class T>
inline constexpr Type sample_type = type_of<std::conditional_t<std::is_same_v<T, Npp16f>, Half, T>>;

/// Weights, a mask or bounds.
struct Array {
  template <class T>
  Array(const T* data) : data(data), type(sample_type<T>) {}

  /// For an array that the host can read.
  [[nodiscard]] double operator[](int index) const {
    switch (type) {
      case Type::u8: return static_cast<const Npp8u*>(data)[index];
      case Type::u16: return static_cast<const Npp16u*>(data)[index];
      case Type::u32: return static_cast<const Npp32u*>(data)[index];
      default: return static_cast<const Npp32f*>(data)[index];
    }
  }

  const void* data;
  Type type;
};

/// What a flood may spread through: for each channel, from `low` to `high`; or that far below and above the seed.
struct Limits {
  Array low;
  Array high;
  bool from_seed;
};

struct BatchShape {
  int count;
  NppiSize roi;
  bool has_own_sizes;  ///< Each image has the size in its descriptor, which is at most `roi`.
};

/// An image as NPP passes it: the ROI's first pixel, and the bytes from one row to the next.
struct Plane {
  template <class T>
  Plane(const T* data, int step, int channels = 1) : Plane(const_cast<T*>(data), sample_type<T>, step, channels) {}
  Plane(void* data, Type type, int step, int channels) : data(data), type(type), step(step), channels(channels) {}

  void* data;
  Type type;
  int step;
  int channels;
};

/// The outputs of GradientVector or a distance transform, in declared order. Any may be null.
using Outputs = std::array<Plane, 4>;

/// Where a Border form's ROI lies in its source image. With no border, a window reads whatever is around the ROI.
struct Placement {
  int border = NPP_BORDER_NONE;  ///< Not NppiBorderType, since C callers can pass any value.
  NppiSize size = {};
  NppiPoint offset = {};
};

/// What every filter with one output takes.
struct Frame {
  Plane src;
  Plane dst;
  NppiSize roi;
  bool skip_alpha;
  Placement placement = {};
};

constexpr Size size_from(NppiSize size) { return {size.width, size.height}; }

}  // namespace tamis::npp
