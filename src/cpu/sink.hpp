// A tile's way out. It writes the tile's own samples and no others.
#pragma once

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

class Sink {
 public:
  Sink(const Stencil& stencil, const Tile& tile) : stencil_(stencil), tile_(tile) {}

  [[nodiscard]] std::int64_t samples() const { return tile_.width * stencil_.dst.channels; }
  [[nodiscard]] std::int64_t bytes() const { return tile_.width * stencil_.dst.pixel_bytes(); }

  /// Calls `store(i, address)` for each sample i of a row that is to be written.
  template <class Store>
  void for_each_sample(std::int64_t row, Store store) const {
    std::byte* out = address(row);
    const int size = size_of(stencil_.dst.type);
    for (std::int64_t pixel = 0; pixel < samples(); pixel += stencil_.dst.channels) {
      for (std::int64_t i = pixel; i < pixel + stencil_.channels; ++i) store(i, out + i * size);
    }
  }

 private:
  [[nodiscard]] std::byte* address(std::int64_t row) const {
    return stencil_.dst.row(tile_.y + row, tile_.item) + tile_.x * stencil_.dst.pixel_bytes();
  }

  const Stencil& stencil_;
  Tile tile_;
};

}  // namespace tamis::detail::cpu
