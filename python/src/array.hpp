// An n-dimensional array of any framework, and the views that cover it.
#pragma once

#include <nanobind/ndarray.h>

#include <vector>

#include "tamis/image.hpp"

namespace tamis::python {

using Extents = std::vector<std::int64_t>;

/// Its axes are any number for the batch, then rows, columns and, if it is interleaved, channels.
struct Array {
  /// `strides` are in units of `stride_bytes`. `gpu` is -1 for the host.
  Array(std::uintptr_t data, Extents shape, Extents strides, int stride_bytes, int type, int gpu);
  /// From a NumPy array, which the caller keeps alive.
  Array(nanobind::handle buffer, int type);
  /// From a DLPack capsule, which it keeps alive.
  explicit Array(const nanobind::ndarray<nanobind::ro>& array);

  /// A dense array of the same shape and device.
  [[nodiscard]] Array dense_like(std::uintptr_t address, int sample_type) const;

  /// Whether views can describe it as it lies in memory.
  [[nodiscard]] bool fits(bool interleaved) const;
  /// One image, or for weights one row or a grid. `offset` is in bytes.
  [[nodiscard]] View image(bool interleaved, std::ptrdiff_t offset = 0) const;

  std::byte* data;
  Extents shape;
  Extents strides;  ///< In bytes.
  Type type;
  int gpu;
  nanobind::ndarray<nanobind::ro> owner;
};

struct Operand {
  const Array* array;  ///< May be null.
  bool interleaved;
};

/// For each of as few calls as can be, a view of each operand. They share their first `batch_axes` axes.
std::vector<std::vector<View>> batches(const std::vector<Operand>& operands, std::size_t batch_axes);

/// A dense array that Tamis owns, with `__dlpack__`.
nanobind::ndarray<nanobind::array_api> new_array(const std::vector<std::size_t>& shape, int type, int gpu);

}  // namespace tamis::python
