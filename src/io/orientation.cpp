#include <libexif/exif-data.h>

#include <cstring>
#include <utility>
#include <vector>

#include "io/samples.hpp"

namespace tamis::io {

int exif_orientation(std::span<const std::uint8_t> exif) {
  std::vector<std::uint8_t> block{'E', 'x', 'i', 'f', 0, 0};
  std::copy(exif.begin(), exif.end(), std::back_inserter(block));
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new_from_data(block.data(), block.size()),
                                                            exif_data_unref);
  if (!data) return 1;
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  return entry->size == 4 && entry->format == EXIF_FORMAT_LONG ? static_cast<int>(exif_get_long(entry->data, order))
                                                               : exif_get_short(entry->data, order);
}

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
