#pragma once

#include <cstdint>

#include "core/portable.hpp"
#include "tamis/types.hpp"

namespace tamis::detail {

/// The index in [0, `size`) that stands for `index`, however far outside it is; -1 for `constant` and `ignore`.
TAMIS_HD constexpr std::int64_t border_index(std::int64_t index, std::int64_t size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::constant || border == Border::ignore) return -1;
  if (border == Border::replicate || size == 1) return index < 0 ? 0 : size - 1;
  const std::int64_t period = border == Border::wrap ? size : border == Border::reflect ? 2 * size : 2 * size - 2;
  if (index < -period || index >= 2 * period) index %= period;  // Rare, and slow on a GPU.
  if (index < 0) index += period;
  if (index >= period) index -= period;
  if (index < size) return index;
  return border == Border::reflect ? period - 1 - index : period - index;
}

}  // namespace tamis::detail
