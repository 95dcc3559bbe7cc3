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
    int holders;  ///< A bit for each of the strip's rows whose window has it.
  };

  Size window;
  std::int64_t pixel_bytes;
  std::vector<Cell> cells = {};  ///< None for a rectangle whose columns can go first.
};

using FindMinima = void (*)(const StripMask& mask, const Ladder& ladder, const Strip& strip);

}  // namespace tamis::detail::cpu
