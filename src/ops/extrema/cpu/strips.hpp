// What the kernels of strips.cpp take.
#pragma once

#include <vector>

#include "cpu/keys.hpp"
#include "cpu/strips.hpp"

namespace tamis::detail::cpu {

struct StripMask {
  struct Cell {
    int x;
    int row;
  };
  /// The cells that the same windows of a strip have.
  struct Group {
    int holders;  ///< A bit for each of the strip's rows.
    std::vector<Cell> cells = {};
  };

  Size window;
  std::int64_t pixel_bytes;
  std::vector<Group> groups = {};  ///< None for a rectangle whose columns can go first.

  /// Whether a kernel has room to keep what it makes of the samples beside a block.
  [[nodiscard]] bool has_short_halo() const { return (window.width - 1) * pixel_bytes <= most_strip_halo_bytes; }
};

using FindMinima = void (*)(const StripMask& mask, const Ladder& ladder, const Strip& strip);

}  // namespace tamis::detail::cpu
