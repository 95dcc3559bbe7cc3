#include "io/parts.hpp"

#include <algorithm>

#include "io/fail.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

/// The pixels of `whole` that `part` stands for.
View under(View whole, ConstView part, Place place) {
  return whole.item(place.page)
      .crop({place.x, place.y, part.size.width, part.size.height})
      .batched(part.batch, whole.batch_stride);
}

class HeldSource : public Source {
 public:
  explicit HeldSource(Picture picture) : image_(std::move(picture.image)) {
    layout = layout_of(image_);
    metadata = std::move(picture.metadata);
  }

  void read(View part, Place place) override { copy(under(image_, part, place), part); }
  Picture take(const ReadOptions& /*options*/) override { return {std::move(image_), std::move(metadata), format}; }

 private:
  Image image_;
};

class GatheringSink : public Sink {
 public:
  GatheringSink(const RawLayout& layout, std::function<void(ConstView)> encode)
      : layout_(layout), encode_(std::move(encode)) {
    holds_parts = true;
  }

  void write(ConstView part, Place place) override {
    if (is_whole(part, layout_)) return encode_(part);
    if (image_.view().empty()) image_ = allocate(layout_, {.max_bytes = INT64_MAX});
    copy(part, under(image_, part, place));
  }

  void finish() override {
    if (!image_.view().empty()) encode_(image_);
  }

 private:
  RawLayout layout_;
  std::function<void(ConstView)> encode_;
  Image image_;
};

}  // namespace

Picture Source::take(const ReadOptions& options) {
  Image image = allocate(layout, options);
  read(image, {});
  return {std::move(image), std::move(metadata), format};
}

std::unique_ptr<Source> hold(Picture picture, std::optional<std::int64_t> page) {
  if (page) check_page(*page, picture.image.batch());
  if (page && picture.image.batch() > 1) picture.image = Image::from(picture.image.view().item(*page), Host{});
  return std::make_unique<HeldSource>(std::move(picture));
}

std::unique_ptr<Sink> gather(const RawLayout& layout, std::function<void(ConstView)> encode) {
  return std::make_unique<GatheringSink>(layout, std::move(encode));
}

void pour(Source& source, Point origin, Sink& sink, const RawLayout& layout) {
  constexpr std::int64_t pixels = 1 << 20;
  const auto [block_width, block_height] = sink.block;
  const std::int64_t width = std::min((pixels / block_height / block_width + 1) * block_width, layout.size.width);
  const std::int64_t height = std::min((pixels / width / block_height + 1) * block_height, layout.size.height);
  Image buffer(layout.type, {width, height}, layout.channels);
  for (std::int64_t page = 0; page < layout.batch; ++page) {
    for (std::int64_t x = 0; x < layout.size.width; x += width) {
      for (std::int64_t y = 0; y < layout.size.height; y += height) {
        const View part = buffer.view().crop(
            {0, 0, std::min(width, layout.size.width - x), std::min(height, layout.size.height - y)});
        source.read(part, {origin.x + x, origin.y + y, page});
        sink.write(part, {x, y, page});
      }
    }
  }
}

void check_page(std::int64_t page, std::int64_t pages) {
  if (page < 0 || page >= pages) fail("`page` is ", page, " but the last is ", pages - 1);
}

void check_part(ConstView part, Place place, const RawLayout& layout) {
  if (part.type != layout.type) {
    fail_with(ErrorCode::bad_type, "the part is ", name(part.type), " but the file is ", name(layout.type));
  }
  if (part.channels != layout.channels) {
    fail_with(ErrorCode::bad_size, "the part has ", part.channels, " channel(s) but the file has ", layout.channels);
  }
  const auto within = [](std::int64_t start, std::int64_t length, std::int64_t limit) {
    return start >= 0 && length >= 0 && start <= limit && length <= limit - start;
  };
  if (!within(place.x, part.size.width, layout.size.width) || !within(place.y, part.size.height, layout.size.height) ||
      !within(place.page, part.batch, layout.batch)) {
    fail_with(ErrorCode::bad_size, "the part is ", part.size.width, "x", part.size.height, " at (", place.x, ", ",
              place.y, ") with ", part.batch, " page(s) from page ", place.page, ", but the file is ",
              layout.size.width, "x", layout.size.height, " with ", layout.batch);
  }
  if (part.data == nullptr && !part.empty()) fail_with(ErrorCode::null_pointer, "the image has pixels but no data");
}

}  // namespace tamis::io
