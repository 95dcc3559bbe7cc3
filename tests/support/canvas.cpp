#include "support/canvas.hpp"

#include <algorithm>
#include <cstring>

#include "reference/samples.hpp"
#include "support/text.hpp"

namespace tamis::test {
namespace {

constexpr std::ptrdiff_t margin = 512;  // Watched bytes on the side that has no unmapped page.

/// With positive strides and no data.
View lay_out(Device device, const Shape& shape, const Layout& layout) {
  const std::int64_t samples = shape.size.width * shape.channels;
  const std::int64_t aligned = (samples + layout.row_alignment - 1) / layout.row_alignment * layout.row_alignment;
  const std::ptrdiff_t row_stride = (aligned + layout.row_padding) * size_of(shape.type);
  const std::ptrdiff_t batch_stride = row_stride * shape.size.height + layout.image_padding * size_of(shape.type);
  return {nullptr, shape.type, shape.size, shape.channels, row_stride, shape.batch, batch_stride, device};
}

std::ptrdiff_t extent(ConstView view) {
  if (view.empty()) return 0;
  return (view.batch - 1) * view.batch_stride + (view.size.height - 1) * view.row_stride + view.row_bytes();
}

template <class Visit>
void for_each_row(ConstView view, Visit visit) {
  if (view.empty()) return;
  for (std::int64_t index = 0; index < view.batch; ++index) {
    for (std::int64_t y = 0; y < view.size.height; ++y) visit(y, index);
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << shape.type << ' ' << shape.size << 'x' << shape.channels;
  return shape.batch == 1 ? out : out << " batch " << shape.batch;
}

std::ostream& operator<<(std::ostream& out, const Layout& layout) {
  out << '[' << (layout.at_end ? "end-" : "start+") << layout.offset;
  if (layout.row_alignment != 1) out << " align " << layout.row_alignment;
  if (layout.row_padding != 0) out << " pad " << layout.row_padding;
  if (layout.image_padding != 0) out << " gap " << layout.image_padding;
  return out << (layout.bottom_up ? " bottom-up" : "") << (layout.last_image_first ? " last-first" : "") << ']';
}

View shape_only(const Shape& shape, Device device, const Layout& layout) { return lay_out(device, shape, layout); }

Canvas::Canvas(Device device, const Shape& shape, const Layout& layout)
    : view_(lay_out(device, shape, layout)),
      written_(extent(view_) + layout.offset * size_of(shape.type) + margin),
      memory_(device, written_.size()),
      watched_(layout.at_end ? memory_.end() - written_.size() : memory_.begin()) {
  view_.data = watched_ + (layout.at_end ? margin : layout.offset * size_of(shape.type));
  if (layout.bottom_up && !view_.empty()) {
    view_.data = view_.row(shape.size.height - 1);
    view_.row_stride = -view_.row_stride;
  }
  if (layout.last_image_first && !view_.empty()) {
    view_.data = view_.row(0, shape.batch - 1);
    view_.batch_stride = -view_.batch_stride;
  }
  unsigned char pattern = 0xa5;
  for (std::byte& byte : written_) byte = std::byte{pattern += 29};
  memory_.copy(watched_, written_.data(), written_.size());
}

Canvas::Canvas(Device device, const reference::Plane& plane, const Layout& layout)
    : Canvas(device, Shape{plane.type, plane.size}, layout) {
  write(view_, {plane});
}

void Canvas::write(View part, const Picture& picture) {
  for_each_row(part, [&](std::int64_t y, std::int64_t index) {
    std::byte* sample = written_.data() + (part.row(y, index) - watched_);
    for (std::int64_t x = 0; x < part.size.width; ++x) {
      for (int c = 0; c < part.channels; ++c, sample += size_of(part.type)) {
        reference::store(part.type, sample, picture[index * part.channels + c](x, y));
      }
    }
  });
  memory_.copy(watched_, written_.data(), written_.size());
}

std::vector<std::byte> Canvas::download() const {
  std::vector<std::byte> bytes(written_.size());
  memory_.copy(bytes.data(), watched_, bytes.size());
  return bytes;
}

Image Canvas::read(ConstView part) const {
  const std::vector<std::byte> bytes = download();
  Image image(part.type, part.size, part.channels, Host{}, part.batch);
  for_each_row(part, [&](std::int64_t y, std::int64_t index) {
    std::memcpy(image.view().row(y, index), bytes.data() + (part.row(y, index) - watched_), part.row_bytes());
  });
  return image;
}

std::optional<std::ptrdiff_t> Canvas::stray_write(ConstView part, int channels) const {
  std::vector<std::byte> bytes = download();
  const std::ptrdiff_t step = channels == part.channels ? part.row_bytes() : part.pixel_bytes();
  const std::ptrdiff_t allowed = channels == part.channels ? step : channels * size_of(part.type);
  for_each_row(part, [&](std::int64_t y, std::int64_t index) {
    const std::ptrdiff_t row = part.row(y, index) - watched_;
    for (std::ptrdiff_t at = row; at < row + part.row_bytes(); at += step) {
      std::memcpy(bytes.data() + at, written_.data() + at, allowed);
    }
  });
  if (std::memcmp(bytes.data(), written_.data(), bytes.size()) == 0) return {};
  return watched_ + (std::ranges::mismatch(bytes, written_).in1 - bytes.begin()) - part.row(0);
}

std::vector<reference::Real> Canvas::samples() const {
  const Image image = read(view_);
  std::vector<reference::Real> values(view_.size.area() * view_.channels * view_.batch);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = reference::load(view_.type, image.view().row(0) + i * size_of(view_.type));
  }
  return values;
}

}  // namespace tamis::test
