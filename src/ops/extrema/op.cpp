#include "ops/extrema/op.hpp"

#include <cmath>

namespace tamis::detail {

bool Extremum::has_mirrored_heights(int slices) const {
  if (!heights || heights.on_gpu || mask.on_gpu) return false;
  for (int y = 0; 2 * (y - y % slices) < heights.height; ++y) {
    const int mirrored = heights.height - slices - y + 2 * (y % slices);
    for (int x = 0; x < heights.width; ++x) {
      if (mask.is_set(x, y) != mask.is_set(x, mirrored)) return false;
      const double height = heights.number(x, y);
      const bool alike = bits_as<std::uint64_t>(height) == bits_as<std::uint64_t>(heights.number(x, mirrored));
      if (mask.is_set(x, y) && !(alike && std::isfinite(height))) return false;
    }
  }
  return true;
}

bool Extremum::ignores_border() const {
  if (heights) return stencil.border == Border::ignore;
  return stencil.border == Border::constant &&
         (stencil.border_value == identity() || (is_nan(stencil.border_value) && is_nan(identity())));
}

}  // namespace tamis::detail
