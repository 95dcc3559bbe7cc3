#include "ops/extrema/cuda/outline.hpp"

namespace tamis::detail::gpu {

std::vector<int> outline_of(const Cells& mask) {
  if (mask.width % 2 == 0 || mask.height % 2 == 0) return {};
  const int middle = mask.width / 2;
  std::vector<int> columns(mask.height / 2 + 2);
  for (int row = mask.height / 2; row >= 0; --row) {
    const int below = mask.height / 2 + row;
    int count = columns[row + 1];
    while (count <= middle && mask.is_set(middle + count, below)) ++count;
    for (const int y : {below, below - 2 * row}) {
      bool differs = false;
      for (int x = 0; x < mask.width; ++x)
        differs |= (mask.at<std::uint8_t>(x, y) != 0) != (std::abs(x - middle) < count);
      if (differs) return {};
    }
    columns[row] = count;
  }
  return columns[0] > 0 ? columns : std::vector<int>{};
}

}  // namespace tamis::detail::gpu
