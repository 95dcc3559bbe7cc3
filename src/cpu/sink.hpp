// A tile's way out. It writes the tile's own samples and no others.
#pragma once

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

class Sink {
 public:
  /// Writes the first `channels` of each pixel.
  Sink(const View& dst, int channels, const Tile& tile);
  Sink(const Stencil& stencil, const Tile& tile) : Sink(stencil.dst, stencil.channels, tile) {}
  ~Sink();
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  [[nodiscard]] std::int64_t samples() const { return tile_.width * dst_.channels; }
  [[nodiscard]] std::int64_t bytes() const { return tile_.width * dst_.pixel_bytes(); }

  void write(std::int64_t row, const std::byte* samples) const;

  /// Calls `store(i, address)` for each sample i of a row that is to be written.
  template <class Store>
  void for_each_sample(std::int64_t row, Store store) const {
    std::byte* out = address(row);
    const int size = size_of(dst_.type);
    for (std::int64_t pixel = 0; pixel < samples(); pixel += dst_.channels) {
      for (std::int64_t i = pixel; i < pixel + channels_; ++i) store(i, out + i * size);
    }
  }

 private:
  [[nodiscard]] std::byte* address(std::int64_t row) const {
    return dst_.row(tile_.y + row, tile_.item) + tile_.x * dst_.pixel_bytes();
  }

  View dst_;
  int channels_;
  Tile tile_;
  bool streams_;
};

}  // namespace tamis::detail::cpu
