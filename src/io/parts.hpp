// What lies behind a Reader and a Writer. They have checked every part that comes here.
#pragma once

#include <functional>
#include <memory>

#include "tamis/io_parts.hpp"

namespace tamis::io {

class Source {
 public:
  virtual ~Source() = default;

  virtual void read(View part, Place place) = 0;
  /// The whole picture, within `options.max_bytes`. The source is then spent.
  virtual Picture take(const ReadOptions& options);

  RawLayout layout;
  Metadata metadata;
  Format format = Format::raw;
  std::optional<Size> tile;
};

class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(ConstView part, Place place) = 0;
  /// Called once every part has come.
  virtual void finish() {}

  Size block = {1, 1};
  bool holds_parts = false;
};

/// The source for a decoder that works on whole images.
std::unique_ptr<Source> hold(Picture picture, std::optional<std::int64_t> page);

/// The sink for such an encoder.
std::unique_ptr<Sink> gather(const RawLayout& layout, std::function<void(ConstView)> encode);

/// Writes the part of `source` at `origin` that has this layout to `sink`, a few blocks at a time.
void pour(Source& source, Point origin, Sink& sink, const RawLayout& layout);

void check_page(std::int64_t page, std::int64_t pages);

/// Fails unless `part`, at `place`, is a part of an image with this layout.
void check_part(ConstView part, Place place, const RawLayout& layout);

inline bool is_whole(ConstView part, const RawLayout& layout) {
  return part.size == layout.size && part.batch == layout.batch;
}

}  // namespace tamis::io
