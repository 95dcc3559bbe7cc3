// An n-dimensional array of any framework, and the views that cover it.
#pragma once

#include <nanobind/ndarray.h>

#include <span>
#include <vector>

#include "tamis/image.hpp"
#include "tamis/volume/view.hpp"

namespace tamis::python {

using Extents = std::vector<std::int64_t>;

/// Its axes are any number for the batch, then slices if it is a volume, rows, columns and, if it is interleaved,
/// channels.
struct Array {
  /// `strides` are in units of `stride_bytes`. `gpu` is -1 for the host.
  Array(std::uintptr_t data, Extents shape, Extents strides, int stride_bytes, int type, int gpu);
  /// From a NumPy array, which the caller keeps alive.
  Array(nanobind::handle buffer, int type);
  /// From a DLPack capsule, which it keeps alive.
  explicit Array(const nanobind::ndarray<nanobind::ro>& array);

  /// A dense array of the same shape and device.
  [[nodiscard]] Array dense_like(std::uintptr_t address, int sample_type) const;
  /// The same memory, as `u8` if it is `boolean`.
  [[nodiscard]] Array bools_as_bytes() const;

  [[nodiscard]] Device device() const;
  /// Whether views with `filtered_axes` axes, 3 for a volume, can describe it as it lies in memory.
  [[nodiscard]] bool fits(bool interleaved, std::size_t filtered_axes) const;
  /// Whether it fits too, with the shape and device of `image`, which has two axes.
  [[nodiscard]] bool fits_beside(const Array& image) const {
    return shape == image.shape && gpu == image.gpu && fits(false, 2);
  }
  /// One image, or for weights one row or a grid. `offset` is in bytes.
  [[nodiscard]] View image(bool interleaved, std::ptrdiff_t offset = 0) const;
  /// One volume, or a block of weights.
  [[nodiscard]] volume::View volume(bool interleaved, std::ptrdiff_t offset = 0) const;

  std::byte* data;
  Extents shape;
  Extents strides;  ///< In bytes.
  Type type;
  int gpu;
  nanobind::ndarray<nanobind::ro> owner;
};

/// Divides the leading axes of some arrays into as few batches as their strides allow.
class Batches {
 public:
  /// The first `axes` axes of each array are those of the last array, or have length 1 and so go with every image.
  /// Null entries are passed over.
  Batches(std::span<const Array* const> arrays, std::size_t axes);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// One batch of one of the arrays, as a `View` or a `volume::View`. It is interleaved if it has an axis to spare.
  template <class AnyView>
  [[nodiscard]] AnyView view(const Array& array, std::int64_t index) const;

 private:
  const Extents* shape_ = nullptr;
  std::size_t axes_;
  std::size_t looped_axes_;    ///< These come first. The remaining ones are merged into a view's batch.
  std::size_t innermost_ = 0;  ///< The merged axis whose stride is the batch's.
  std::int64_t images_ = 1;    ///< In each batch.
  std::int64_t count_ = 1;
};

/// A dense array that Tamis owns, with `__dlpack__`.
nanobind::ndarray<nanobind::array_api> new_array(const std::vector<std::size_t>& shape, int type, int gpu);

}  // namespace tamis::python
