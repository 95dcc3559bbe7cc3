// A tile's way in. It owns the borders, so no filter's loop meets an edge.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/depth.hpp"
#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"

namespace tamis::detail::cpu {

/// The rows of src that a tile's windows cover. Output (x, y) of the tile sees pixels from x, in rows from
/// y x `step()`.
class RowReader {
 public:
  RowReader(const Stencil& stencil, const ThreadTile& tile);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  [[nodiscard]] Type type() const { return stencil_.src.type; }
  /// The length of a padded row. Channels are just a longer row.
  [[nodiscard]] std::int64_t samples() const { return width_ * stencil_.src.channels; }
  [[nodiscard]] std::int64_t bytes() const { return width_ * pixel_; }
  /// How many rows there are. Reading further is harmless.
  [[nodiscard]] std::int64_t height() const { return height_; }

  /// 1, unless the window spans slices, whose rows then take turns.
  [[nodiscard]] int step() const { return depth_.window; }

  /// Whether the border of any axis is `ignore`.
  [[nodiscard]] bool ignores_border() const { return depth_.has(Border::ignore, stencil_); }
  /// The pixels of a padded row, from and up to, that this border leaves in.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> counted(std::int64_t row) const;

  void read(std::int64_t row, std::byte* out) const;
  /// As samples of another type, rounded and saturated.
  void read(std::int64_t row, Type type, std::byte* out) const;
  /// A row that may be overrun, valid until the next call.
  [[nodiscard]] const std::byte* row(std::int64_t row) const;
  /// The rows from `first` on, for a window with no depth. Nothing is fetched ahead, as suits short ones.
  void read_short(std::int64_t first, std::span<std::byte* const> out, Staging staging) const;
  /// Where the rows from `first` on lie in src, for a tile that needs no border to either side.
  void find_in_place(std::int64_t first, std::span<const std::byte*> rows) const;
  /// As doubles, or for integers as `Int128`s.
  template <class Number>
  void read_numbers(std::int64_t row, Number* out) const;

 private:
  /// Neighbouring pixels of a padded row, whose places in src are `step` apart.
  struct Run {
    std::int64_t first;  ///< In src; -1 for the constant.
    std::int64_t count;
    std::int64_t step;
  };

  /// A row of src; null if the border has none.
  struct SourceRow {
    const std::byte* pixels;
    std::int64_t y;
  };

  [[nodiscard]] SourceRow find(std::int64_t row) const;
  /// `pixels` is a row of src.
  void copy(const Run& run, const std::byte* pixels, std::byte* out) const;
  void copy(const SourceRow& source, std::byte* out) const;
  /// From rows of src that begin with `top`.
  void copy_short(const std::byte* top, std::span<std::byte* const> out, Staging staging) const;
  void prefetch_after(const SourceRow& source) const;

  const Stencil& stencil_;
  Depth depth_;
  Depth::Slices slices_;
  const std::byte* only_slice_;  // Null if there are more, or none.
  Point corner_;
  std::int64_t width_;
  std::int64_t height_;
  std::ptrdiff_t pixel_;
  std::vector<Run> runs_;
  std::vector<std::byte> constant_;  // One pixel.
  Rows staged_;
};

}  // namespace tamis::detail::cpu
