#pragma once

#include <cstddef>

#include "core/sample.hpp"

namespace tamis::detail {

/// One number for each cell of a window: weights, mask bits or heights. Both steps are signed, so flipping and
/// transposing cost nothing.
struct Cells {
  const std::byte* data = nullptr;
  Type type = Type::u8;
  bool on_gpu = false;  ///< Never in a CPU call. If true, the host cannot look at the numbers.
  int width = 0;
  int height = 0;
  std::ptrdiff_t x_step = 0;
  std::ptrdiff_t y_step = 0;

  /// False for cells that a job does without.
  TAMIS_HD explicit operator bool() const { return width != 0; }
  [[nodiscard]] TAMIS_HD int count() const { return width * height; }
  [[nodiscard]] TAMIS_HD const std::byte* address(int x, int y) const { return data + x * x_step + y * y_step; }

  /// A cell whose `type` is known to be `T`.
  template <class T>
  [[nodiscard]] TAMIS_HD T at(int x, int y = 0) const {
    return *reinterpret_cast<const T*>(address(x, y));
  }

  /// A cell of `i32`, `f32` or `f64`.
  [[nodiscard]] TAMIS_HD double number(int x, int y = 0) const {
    return type == Type::i32 ? at<std::int32_t>(x, y) : type == Type::f32 ? double{at<float>(x, y)} : at<double>(x, y);
  }

  /// For a mask. An absent one has every cell set.
  [[nodiscard]] TAMIS_HD bool is_set(int x, int y) const { return !*this || at<std::uint8_t>(x, y) != 0; }

  /// Turned by 180 degrees.
  [[nodiscard]] Cells flipped() const {
    return {address(width - 1, height - 1), type, on_gpu, width, height, -x_step, -y_step};
  }
  [[nodiscard]] Cells transposed() const { return {data, type, on_gpu, height, width, y_step, x_step}; }

  /// Rows with no padding.
  static Cells dense(const void* data, Type type, int width, int height, bool on_gpu = false) {
    return {static_cast<const std::byte*>(data), type, on_gpu, width, height, size_of(type), width * size_of(type)};
  }
};

}  // namespace tamis::detail
