#include <cstring>
#include <utility>

#include "io/samples.hpp"

namespace tamis::io {

void make_upright(Picture& picture, int orientation) {
  if (orientation < 2 || orientation > 8) return;
  const ConstView stored = picture.image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  // Where the upright picture's first pixel is stored, and the steps to its neighbours.
  const std::ptrdiff_t pixel = stored.pixel_bytes();
  const Point corner{from_right ? stored.size.width - 1 : 0, from_bottom ? stored.size.height - 1 : 0};
  std::ptrdiff_t right = from_right ? -pixel : pixel;
  std::ptrdiff_t down = from_bottom ? -stored.row_stride : stored.row_stride;
  Size size = stored.size;
  if (transposed) {
    std::swap(right, down);
    std::swap(size.width, size.height);
    if (auto& resolution = picture.metadata.resolution) std::swap(resolution->x, resolution->y);
  }

  Image upright(stored.type, size, stored.channels, Host{}, stored.batch);
  std::byte* to = upright.view().row(0);
  for (std::int64_t index = 0; index < stored.batch; ++index) {
    const std::byte* first = stored.row(corner.y, index) + corner.x * pixel;
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t x = 0; x < size.width; ++x, to += pixel) std::memcpy(to, first + y * down + x * right, pixel);
    }
  }
  picture.image = std::move(upright);
}

}  // namespace tamis::io
