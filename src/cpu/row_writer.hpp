// A tile's way out. It applies the epilogue, and writes the tile's own samples and no others.
#pragma once

#include <optional>

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

class RowWriter {
 public:
  /// Takes rows of the stencil's `result` type.
  RowWriter(const Stencil& stencil, const ThreadTile& tile);
  /// Takes rows of dst's own type, and writes the first `channels` of each pixel.
  RowWriter(const View& dst, int channels, const ThreadTile& tile);
  ~RowWriter();
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;

  /// The length of a row of results.
  [[nodiscard]] std::int64_t samples() const { return tile_.width * dst_.channels; }
  [[nodiscard]] std::int64_t bytes() const { return samples() * size_of(result_); }

  void write(std::int64_t row, const std::byte* results) const;

  /// Calls `store(i, address)` for each result i of a row that is to be written.
  template <class Store>
  void for_each_sample(std::int64_t row, Store store) const {
    std::byte* results = staged_ ? (*staged_)[0] : address(dst_, row);
    for_each_index([&, size = size_of(result_)](std::int64_t i) { store(i, results + i * size); });
    if (staged_) write(row, results);
  }

 private:
  template <class Void>
  [[nodiscard]] auto address(const BasicView<Void>& view, std::int64_t row) const -> decltype(view.row(0)) {
    return view.row(tile_.y + row, tile_.item) + tile_.x * view.pixel_bytes();
  }

  template <class Visit>
  void for_each_index(Visit visit) const {
    for (std::int64_t pixel = 0; pixel < samples(); pixel += dst_.channels) {
      for (std::int64_t i = pixel; i < pixel + channels_; ++i) visit(i);
    }
  }

  void copy(std::int64_t row, const std::byte* samples) const;

  View dst_;
  int channels_;
  ThreadTile tile_;
  Type result_;
  bool streams_;
  const Stencil* stencil_ = nullptr;
  std::optional<Rows> staged_;  // Unless the store is plain: a row of results, and a row of dst's samples.
};

}  // namespace tamis::detail::cpu
