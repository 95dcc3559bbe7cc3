#pragma once

#include "core/call.hpp"
#include "core/volume/views.hpp"

namespace tamis::detail {

constexpr std::int64_t cell_count(Size window) { return window.area(); }
constexpr std::int64_t cell_count(volume::Size window) { return window.count(); }

/// The set cells of a checked mask.
struct MaskCells {
  Cells cells;         ///< Absent if the host can see that every cell is set.
  std::int64_t count;  ///< How many are set; -1 if they are on the GPU.
};

/// Refuses a host mask with no cell set. The `call` and the `mask` are both for images, or both for volumes.
template <class AnyCall, class AnyMask>
MaskCells check_mask(AnyCall& call, const AnyMask& mask) {
  if (!mask.cells()) {
    check_sides(call.function(), "window", mask.size());
    return {{}, cell_count(mask.size())};
  }
  const Cells cells = call.check_cells("mask", *mask.cells(), {Type::u8});
  if (cells.on_gpu) return {cells, -1};
  int count = 0;
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) count += cells.at<std::uint8_t>(x, y) != 0 ? 1 : 0;
  }
  if (count == 0)
    call.refuse(ErrorCode::bad_window, "mask is ", mask.size(), " with no cell set; it needs at least one");
  return {count == cells.count() ? Cells{} : cells, count};
}

}  // namespace tamis::detail
