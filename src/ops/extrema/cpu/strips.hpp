// What the kernels of strips.cpp take.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cpu/keys.hpp"
#include "cpu/strips.hpp"

namespace tamis::detail::cpu {

struct StripMask {
  struct Cell {
    int x;
    int row;
  };

  Size window;
  std::int64_t pixel_bytes;
  /// Of the rows that two windows cover, one above the other: the cells of both, of the upper alone and of the lower
  /// alone. None for a rectangle whose columns can go first.
  std::optional<std::array<std::vector<Cell>, 3>> cells = {};

  /// Whether a kernel has room to keep what it makes of the samples beside a block.
  [[nodiscard]] bool has_short_halo() const { return (window.width - 1) * pixel_bytes <= most_strip_halo_bytes; }
};

using FindMinima = void (*)(const StripMask& mask, const Ladder& ladder, const Strip& strip);

}  // namespace tamis::detail::cpu
