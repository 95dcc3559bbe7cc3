// Disks, diamonds, crosses and the like: masks that are a union of rectangles about their middle cell.
#pragma once

#include <vector>

#include "core/cells.hpp"

namespace tamis::detail::gpu {

/// Each row of such a mask is one run about the middle column, no longer than those nearer the middle row.
struct Outline {
  static constexpr int most_rows = 65;

  /// Whether a mask of this size may have one.
  static bool can_describe(const Cells& mask) {
    return mask.width % 2 == 1 && mask.height % 2 == 1 && std::max(mask.width, mask.height) < 2 * most_rows;
  }

  /// Fills in entry `row`, for a mask on the GPU.
  TAMIS_HD void measure(const Cells& mask, int row) {
    int count = 0;
    for (int x = mask.width / 2; x < mask.width && row <= mask.height / 2; ++x)
      count += mask.at<std::uint8_t>(x, mask.height / 2 + row) != 0 ? 1 : 0;
    columns[row] = static_cast<std::uint8_t>(count);
  }

  /// Once all are measured, the mask has this outline if this is true of each of its cells.
  [[nodiscard]] TAMIS_HD bool explains(const Cells& mask, int cell) const {
    const int x = cell % mask.width;
    const int y = cell / mask.width;
    const int row = abs(y - mask.height / 2);
    return columns[0] > 0 && columns[row] >= columns[row + 1] &&
           (mask.at<std::uint8_t>(x, y) != 0) == (abs(x - mask.width / 2) < columns[row]);
  }

  /// For each row from the middle on, its set cells from the middle on. The last is 0.
  std::uint8_t columns[most_rows + 1];
};

/// The `columns` of a host mask of any size, with one 0 beyond its last row; or none, if it has no outline.
std::vector<int> outline_of(const Cells& mask);

}  // namespace tamis::detail::gpu
