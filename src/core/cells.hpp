#pragma once

#include <cstddef>

#include "core/sample.hpp"
#include "tamis/view.hpp"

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

  bool operator==(const Cells&) const = default;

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

  /// Calls `visit(number)` for each cell of `i32`, `f32` or `f64`, row by row. On the host.
  template <class Visit>
  void for_each_number(Visit visit) const {
    dispatch_among<std::int32_t, float, double>(type, [&]<class T>() {
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) visit(at<T>(x, y));
      }
    });
  }

  /// The sum of the numbers' magnitudes, but at least 1. On the host.
  [[nodiscard]] double magnitude() const {
    double total = 0;
    for_each_number([&](double number) { total += std::abs(number); });
    return std::max(total, 1.0);
  }

  /// For a mask. An absent one has every cell set.
  [[nodiscard]] TAMIS_HD bool is_set(int x, int y) const { return !*this || at<std::uint8_t>(x, y) != 0; }

  /// `number` in every cell. It must outlive them.
  template <class T>
  static Cells repeating(const T& number, std::int64_t width, std::int64_t height = 1) {
    return {reinterpret_cast<const std::byte*>(&number), type_of<T>, false, static_cast<int>(width),
            static_cast<int>(height)};
  }
  static Cells ones(std::int64_t width, std::int64_t height = 1) {
    static constexpr std::int32_t one = 1;
    return repeating(one, width, height);
  }

  /// Turned by 180 degrees.
  [[nodiscard]] Cells flipped() const {
    if (data == nullptr) return *this;
    return {address(width - 1, height - 1), type, on_gpu, width, height, -x_step, -y_step};
  }
  [[nodiscard]] Cells columns(int first, int count) const {
    return {advanced(data, first * x_step), type, on_gpu, count, height, x_step, y_step};
  }
  [[nodiscard]] Cells transposed() const { return {data, type, on_gpu, height, width, y_step, x_step}; }

  static Cells of(const ConstView& view) {
    return {static_cast<const std::byte*>(view.data),
            view.type,
            view.device.is_cuda(),
            static_cast<int>(view.size.width),
            static_cast<int>(view.size.height),
            size_of(view.type),
            view.row_stride};
  }

  /// Rows with no padding.
  static Cells dense(const void* data, Type type, int width, int height, bool on_gpu = false) {
    return {static_cast<const std::byte*>(data), type, on_gpu, width, height, size_of(type), width * size_of(type)};
  }
};

}  // namespace tamis::detail
