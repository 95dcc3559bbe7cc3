#pragma once

#include <algorithm>

#include "io/samples.hpp"

namespace tamis::io {

/// How a TIFF's page is cut into chunks: its tiles or strips, which each of its planes has.
struct Grid {
  Size page;
  int samples = 1;
  Encoding encoding;
  Size chunk;
  bool tiled = false;
  int planes = 1;

  /// A chunk, and the pixels of the page that are in it.
  struct Cell : Rect {
    int plane = 0;
    std::int64_t index = 0;
  };

  [[nodiscard]] int interleaved() const { return samples / planes; }
  [[nodiscard]] std::int64_t row_bytes() const { return (chunk.width * interleaved() * encoding.bits + 7) / 8; }
  /// A tile is padded at the page's edge, and a strip is not.
  [[nodiscard]] std::int64_t bytes(const Cell& cell) const {
    return row_bytes() * (tiled ? chunk.height : cell.height);
  }
  [[nodiscard]] std::int64_t across() const { return (page.width + chunk.width - 1) / chunk.width; }
  [[nodiscard]] std::int64_t down() const { return (page.height + chunk.height - 1) / chunk.height; }
  [[nodiscard]] std::int64_t count() const { return across() * down() * planes; }

  template <class Visit>
  void for_each_under(Rect part, Visit visit) const {
    for (int plane = 0; plane < planes; ++plane) {
      for (std::int64_t row = part.y / chunk.height; row * chunk.height < part.y + part.height; ++row) {
        for (std::int64_t column = part.x / chunk.width; column * chunk.width < part.x + part.width; ++column) {
          const auto [x, y] = Point{column * chunk.width, row * chunk.height};
          visit(Cell{{x, y, std::min(chunk.width, page.width - x), std::min(chunk.height, page.height - y)},
                     plane,
                     (plane * down() + row) * across() + column});
        }
      }
    }
  }
};

}  // namespace tamis::io
