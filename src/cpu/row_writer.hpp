// A tile's way out. It applies the epilogue, and writes the tile's own samples and no others.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

/// How a kernel stores whole cache lines of results.
struct LineStore {
  bool streams = false;    ///< Past the cache. The rows are then aligned.
  std::uint64_t kept = 0;  ///< If not 0, only the bytes of each line that have these bits. That needs AVX-512.
};

class RowWriter {
 public:
  using MakePiece = std::function<void(std::int64_t first, std::int64_t count, std::byte* samples)>;

  /// A row of the tile, or of the same tile in a later image.
  struct Row {
    Row(std::int64_t y, std::int64_t image = 0) : y(y), image(image) {}  // NOLINT(google-explicit-constructor)

    std::int64_t y;
    std::int64_t image;
  };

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

  /// Whether rows of that many pixels go past the cache.
  [[nodiscard]] static bool streams(const View& dst, std::int64_t width);

  void write(Row row, const std::byte* results) const;
  /// The same for short rows from `first` on.
  void write_short(std::int64_t first, std::span<std::byte* const> results, Staging staging) const;

  /// Calls `make(results)`, which fills a row without overrunning it. That row is dst's own if it can be.
  template <class Make>
  void write_from(std::int64_t row, Make make) const {
    if (stencil_ == nullptr && is_direct()) return make(address(dst_, row));
    make(staged(0));
    write(row, staged(0));
  }

  /// Calls `make(first, count, samples)` for pieces that cover a row, in dst's own type. Those that stream are short,
  /// so that one is on its way while the next is made.
  void write_pieces(Row row, const MakePiece& make) const;

  /// Calls `make(rows, store)` for several rows, of which `wanted` or all are written.
  template <int Count, class Make>
  void write_rows(std::int64_t first, std::int64_t wanted, Make make) const {
    std::array<std::byte*, Count> rows;
    if (const std::optional<LineStore> store = line_store(first); store && wanted >= Count) {
      for (int r = 0; r < Count; ++r) rows[r] = address(dst_, first + r);
      return make(rows, *store);
    }
    if (!several_) several_.emplace(Count, bytes());
    for (int r = 0; r < Count; ++r) rows[r] = (*several_)[r];
    make(rows, LineStore{});
    for (int r = 0; r < Count && r < wanted; ++r) write(first + r, rows[r]);
  }

  /// Asks for the first and the last cache line of a row of dst.
  void prefetch_ends(Row row) const {
    prefetch_line<true>(address(dst_, row));
    prefetch_line<true>(address(dst_, row) + tile_.width * dst_.pixel_bytes() - 1);
  }

  /// Calls `store(i, address)` for each result i of a row that is to be written.
  template <class Store>
  void for_each_sample(std::int64_t row, Store store) const {
    std::byte* results = stencil_ != nullptr ? staged(0) : address(dst_, row);
    for_each_index([&, size = size_of(result_)](std::int64_t i) { store(i, results + i * size); });
    if (stencil_ != nullptr) write(row, results);
  }

 private:
  /// Whether ordinary stores may fill a row of dst.
  [[nodiscard]] bool is_direct() const { return channels_ == dst_.channels && !streams_; }
  /// None if results cannot go straight to the rows from this one.
  [[nodiscard]] std::optional<LineStore> line_store(std::int64_t row) const;

  template <class Void>
  [[nodiscard]] auto address(const BasicView<Void>& view, Row row) const -> decltype(view.row(0)) {
    return view.row(tile_.y + row.y, tile_.item + row.image) + tile_.x * view.pixel_bytes();
  }

  template <class Visit>
  void for_each_index(Visit visit) const {
    for (std::int64_t pixel = 0; pixel < samples(); pixel += dst_.channels) {
      for (std::int64_t i = pixel; i < pixel + channels_; ++i) visit(i);
    }
  }

  /// Row 0 is for results, and row 1 for dst's samples.
  [[nodiscard]] std::byte* staged(int row) const;
  void copy(Row row, const std::byte* samples) const;

  View dst_;
  int channels_;
  ThreadTile tile_;
  Type result_;
  bool streams_;
  const Stencil* stencil_ = nullptr;    // Unless the store is plain.
  mutable std::optional<Rows> staged_;  // Made when first needed, as is the next.
  mutable std::optional<Rows> several_;
};

}  // namespace tamis::detail::cpu
