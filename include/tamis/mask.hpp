#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>

#include "tamis/view.hpp"

namespace tamis {

/// The cells of a window that count, for morphology and rank filters. Cheap to copy.
///
/// A mask made from a view refers to the caller's memory. Host memory must live until the filter returns, GPU memory
/// until it has run.
class TAMIS_API Mask {
 public:
  /// A full rectangle, so that options read `{.window = {5, 5}}`.
  Mask(std::int64_t width, std::int64_t height) : size_{width, height} {}
  Mask(Size size) : size_(size) {}

  /// The cells where `cells`, one channel of `u8`, is not 0.
  explicit Mask(ConstView cells) : size_(cells.size), cells_(cells) {}

  /// Rows of cells, top to bottom: `Mask::from_rows({{0, 1, 0}, {1, 1, 1}})`.
  static Mask from_rows(std::initializer_list<std::initializer_list<int>> rows);

  /// The middle row and the middle column.
  static Mask cross(Size size);

  /// The cells within `radius` of the centre, in a square of side 2 x `radius` + 1.
  static Mask disk(std::int64_t radius);

  /// A grey mask: the same cells, each with a height. `heights` is one channel of the mask's size: `i32` for an
  /// integer image; `i32`, `f32` or `f64` for a float one.
  [[nodiscard]] Mask with_heights(ConstView heights) const {
    Mask result = *this;
    result.heights_ = heights;
    return result;
  }

  [[nodiscard]] Size size() const { return size_; }
  /// Empty for a full rectangle.
  [[nodiscard]] const std::optional<ConstView>& cells() const { return cells_; }
  /// Empty for a flat mask.
  [[nodiscard]] const std::optional<ConstView>& heights() const { return heights_; }

 private:
  template <class IsSet>
  static Mask drawn(const char* function, Size size, IsSet is_set);

  Size size_;
  std::optional<ConstView> cells_;
  std::optional<ConstView> heights_;
  std::shared_ptr<const void> memory_;
};

}  // namespace tamis
