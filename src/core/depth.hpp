// How a window with three dimensions reaches an operation: as a tall one with two, whose row j x depth + k is row j of
// the window's slice k. Weights and masks are in that order too, so a method needs only to find each row, and to move
// its window by `depth` rows for each row of outputs.
#pragma once

#include "core/rounding.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// What a stencil on volumes adds. Its src is then their first slices, its dst has every slice as an image of the
/// batch, and its border is that along x. By default this describes a stencil on images.
struct Depth {
  int window = 1;
  Border border_y = {};
  Border border_z = {};
  std::int64_t origin = 0;
  std::int64_t src_slices = 1;
  std::int64_t dst_slices = 1;
  std::ptrdiff_t src_slice_stride = 0;

  static Depth of(const Stencil& stencil) {
    return stencil.depth != nullptr ? *stencil.depth : Depth{1, stencil.border, stencil.border};
  }

  /// Whether any axis has this border.
  [[nodiscard]] TAMIS_HD bool has(Border border, const Stencil& stencil) const {
    return stencil.border == border || border_y == border || border_z == border;
  }

  /// The slices of src that the windows of one of dst's images cover.
  class Slices {
   public:
    TAMIS_HD Slices(const Depth& depth, const Stencil& stencil, std::int64_t item) : depth_(depth) {
      const std::int64_t volume = depth.dst_slices == 1 ? item : item / depth.dst_slices;
      front_ = static_cast<const std::byte*>(stencil.src.data) + volume * stencil.src.batch_stride;
      first_ = item - volume * depth.dst_slices + depth.origin;
    }

    /// The first row of the window's slice `k`; null if the border has none.
    TAMIS_HD const std::byte* operator[](int k) const {
      const std::int64_t z = border_index(first_ + k, depth_.src_slices, depth_.border_z);
      return z < 0 ? nullptr : front_ + z * depth_.src_slice_stride;
    }

   private:
    const Depth& depth_;
    const std::byte* front_;
    std::int64_t first_;
  };
};

/// How many rows of the window lie between one row of outputs and the next.
inline int row_step(const Stencil& stencil) { return stencil.depth != nullptr ? stencil.depth->window : 1; }

/// The place of a sample in dst.
struct Place {
  std::int64_t x;
  std::int64_t y;
  std::int64_t item;
  int channel;
};

/// Calls `visit(i, j, sample)` for each cell of an output's window, row by row. `Border::ignore` leaves cells out.
template <class T, class Visit>
TAMIS_HD void for_each_cell(const Stencil& stencil, const Depth& depth, const Place& place, Visit visit) {
  const ConstView& src = stencil.src;
  const Depth::Slices slices(depth, stencil, place.item);
  const T outside = to_sample<T>(stencil.border_value);
  const bool ignores = depth.has(Border::ignore, stencil);
  const int width = static_cast<int>(stencil.window.width);
  const std::int64_t left = place.x + stencil.origin.x;
  const bool within_row = left >= 0 && left + width <= src.size.width;
  std::int64_t top = place.y + stencil.origin.y;
  for (int j = 0; j < stencil.window.height; ++top) {
    const std::int64_t y = border_index(top, src.size.height, depth.border_y);
    for (int k = 0; k < depth.window; ++k, ++j) {
      const std::byte* slice = y < 0 ? nullptr : slices[k];
      const T* row = slice == nullptr ? nullptr : reinterpret_cast<const T*>(slice + y * src.row_stride);
      if (row != nullptr && within_row) {
        row += left * src.channels + place.channel;
        for (int i = 0; i < width; ++i) visit(i, j, row[std::int64_t{i} * src.channels]);
        continue;
      }
      for (int i = 0; i < width; ++i) {
        const std::int64_t x = row == nullptr ? -1 : border_index(left + i, src.size.width, stencil.border);
        if (x >= 0 || !ignores) visit(i, j, x >= 0 ? row[x * src.channels + place.channel] : outside);
      }
    }
  }
}

}  // namespace tamis::detail
