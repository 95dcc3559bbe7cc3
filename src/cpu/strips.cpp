#include "cpu/strips.hpp"

#include <array>
#include <numeric>

#include "cpu/row_reader.hpp"

namespace tamis::detail::cpu {
namespace {

using namespace tuning;

constexpr std::size_t most_covered = most_separable_strip_side + strip_height - 1;

using Kernel = std::function<void(const Strip&)>;
using InRows = std::array<const std::byte*, most_covered>;
using OutRows = std::array<std::byte*, strip_height>;

ThreadTile columns_of(ThreadTile tile, std::int64_t begin, std::int64_t end) {
  tile.x = begin;
  tile.width = end - begin;
  return tile;
}

/// Whole cache lines of results that need no border to either side, aligned in dst's first row if they can be. It is
/// empty, and at the tile's right, if they would not fill a block.
ThreadTile middle_of(const Stencil& stencil, const ThreadTile& tile) {
  const std::int64_t right = tile.x + tile.width;
  const std::int64_t pixel = stencil.dst.channels * size_of(stencil.result);
  const std::int64_t unit = cache_line / std::gcd(cache_line, pixel);
  const std::int64_t first = std::max(tile.x, -stencil.origin.x);
  const std::int64_t end = std::min(right, stencil.src.size.width - stencil.origin.x - stencil.window.width + 1);
  const auto row = reinterpret_cast<std::uintptr_t>(stencil.dst.row(tile.y, tile.item));
  std::int64_t begin = first;
  while (begin < first + unit && (row + begin * pixel) % cache_line != 0) ++begin;
  if (begin == first + unit || !stencil.has_plain_store()) begin = first;
  std::int64_t width = (end - begin) / unit * unit;
  // The ends are made in whole blocks, so they may as well fill those.
  const std::int64_t ends = width < tile.width ? (tile.width - width + stencil.window.width - 1) * pixel : 0;
  const std::int64_t spare = (round_up(ends, strip_block_bytes) - ends) / pixel / unit * unit;
  if ((width - spare) * pixel >= strip_block_bytes) width -= spare;
  return width * pixel < strip_block_bytes ? columns_of(tile, right, right) : columns_of(tile, begin, begin + width);
}

class Middle {
 public:
  Middle(const Stencil& stencil, const ThreadTile& tile)
      : reader_(stencil, tile),
        writer_(stencil, tile),
        height_(tile.height),
        covered_(static_cast<int>(stencil.window.height) + strip_height - 1) {}

  void run(std::int64_t y, const Kernel& kernel) const {
    InRows in;
    reader_.find_in_place(y, std::span(in).first(covered_));
    writer_.write_rows<strip_height>(y, height_ - y, [&](const OutRows& out, LineStore store) {
      kernel({in.data(), out.data(), covered_, writer_.samples(), store});
    });
  }

 private:
  RowReader reader_;
  RowWriter writer_;
  std::int64_t height_;
  int covered_;
};

/// What lies to either side of the middle. The two are staged side by side, since they often fit one block. A tile
/// that has no middle may be staged beside the same in the next `images`.
class Ends {
 public:
  Ends(const Stencil& stencil, const ThreadTile& tile, const ThreadTile& middle, std::int64_t images = 1)
      : parts_{Part(stencil, columns_of(tile, tile.x, middle.x)),
               Part(stencil, columns_of(tile, middle.x + middle.width, tile.x + tile.width))},
        second_(parts_[0] ? parts_[0].reader.samples() : 0),
        images_(images),
        in_size_(size_of(stencil.src.type)),
        out_size_(size_of(stencil.result)),
        count_(round_up((images * second_ + parts_[1].writer.samples()) * out_size_, strip_block_bytes) / out_size_),
        height_(tile.height),
        covered_(static_cast<int>(stencil.window.height) + strip_height - 1),
        ring_(covered_, (count_ + stencil.window.width * stencil.src.channels) * in_size_),
        results_(strip_height, count_ * out_size_) {
    for (int j = 0; j < 2 * covered_; ++j) in_[j] = ring_.cyclic(j);
    for (int r = 0; r < strip_height; ++r) out_[r] = results_[r];
  }

  /// Their lines of dst have to be read first, and would hold up the stores behind them.
  void prefetch(std::int64_t y) const {
    for (std::int64_t row = y; row < std::min(y + strip_height, height_); ++row)
      for_each_part([&](const Part& part, std::int64_t /*offset*/) { part.writer.prefetch_ends(row); });
  }

  void run(std::int64_t y, const Kernel& kernel) {
    if (count_ == 0) return;
    const int kept = y == 0 ? 0 : covered_ - strip_height;
    const auto fresh = std::span(in_).subspan(top_ + kept, covered_ - kept);
    for_each_part([&](const Part& part, std::int64_t offset) {
      part.reader.read_short(y + kept, fresh, staging(offset, in_size_));
    });
    kernel({&in_[top_], out_.data(), covered_, count_, {}});
    const auto wanted = std::span(out_).first(std::min<std::int64_t>(strip_height, height_ - y));
    for_each_part(
        [&](const Part& part, std::int64_t offset) { part.writer.write_short(y, wanted, staging(offset, out_size_)); });
    top_ = (top_ + strip_height) % covered_;
  }

 private:
  struct Part {
    Part(const Stencil& stencil, const ThreadTile& tile) : reader(stencil, tile), writer(stencil, tile) {}
    explicit operator bool() const { return writer.samples() > 0; }

    RowReader reader;
    RowWriter writer;
  };

  [[nodiscard]] Staging staging(std::int64_t offset, int size) const {
    return {offset * size, images_, second_ * size};
  }

  /// With the sample at which it starts in a staged row.
  template <class Visit>
  void for_each_part(Visit visit) const {
    if (parts_[0]) visit(parts_[0], 0);
    if (parts_[1]) visit(parts_[1], second_);
  }

  Part parts_[2];
  std::int64_t second_;
  std::int64_t images_;
  int in_size_;
  int out_size_;
  std::int64_t count_;
  std::int64_t height_;
  int covered_;
  Rows ring_;
  Rows results_;
  std::array<std::byte*, 2 * most_covered> in_{};  // Twice round the ring, so that a strip's rows are a run of it.
  OutRows out_{};
  int top_ = 0;
};

/// Asks for images in the order of memory, which strips across several do not keep.
class ImagesAhead {
 public:
  /// It asks for nothing unless they are mostly the pixels that are `used`.
  ImagesAhead(const ConstView& view, Size used, std::int64_t first, std::int64_t count) {
    count = std::min(count, view.batch - first);
    if (count <= 0 || view.row_stride < 0 || view.batch_stride > 2 * used.area() * view.pixel_bytes()) return;
    start_ = view.row(0, first);
    bytes_ = count * view.batch_stride;
  }

  /// Until `part` in `whole` of them have been asked for.
  void fetch(std::int64_t part, std::int64_t whole) {
    for (const std::int64_t end = bytes_ * part / whole; done_ < end; done_ += cache_line)
      prefetch_line(start_ + done_);
  }

 private:
  const std::byte* start_ = nullptr;
  std::int64_t bytes_ = 0;
  std::int64_t done_ = 0;
};

/// Stages whole rows of several images at once. False, with nothing done, if they are too few or there is no room.
bool run_side_by_side(const Call& call, const Stencil& stencil, const ThreadTiling& tiling, const Kernel& kernel) {
  const View& dst = stencil.dst;
  const std::int64_t height = dst.size.height;
  const std::int64_t most = std::min(ceil_div(side_by_side_row_bytes, dst.row_bytes()), most_images_side_by_side);
  const double cycles = affordable_cycles(call, tiling.cycles * static_cast<double>(output_count(stencil)),
                                          static_cast<double>(most * tiling.bytes));
  const std::int64_t group = std::min(most, dst.batch / std::max(threads_for(call, cycles), 1));
  if (group < 2 || static_cast<std::size_t>(group * tiling.bytes) > call.scratch_left()) return false;
  parallel_for(call, ceil_div(dst.batch, group), cycles, [&](std::int64_t index) {
    const ThreadTile tile{{0, 0, dst.size.width, height}, index * group};
    Ends rows(stencil, tile, columns_of(tile, tile.width, tile.width), std::min(group, dst.batch - tile.item));
    ImagesAhead next[] = {{stencil.src, dst.size, tile.item + group, group},
                          {dst, dst.size, tile.item + group, RowWriter::streams(dst, tile.width) ? 0 : group}};
    for (std::int64_t y = 0; y < height; y += strip_height) {
      for (ImagesAhead& images : next) images.fetch(std::min(y + strip_height, height), height);
      rows.run(y, kernel);
    }
  });
  return true;
}

}  // namespace

bool for_each_strip(const Call& call, const Stencil& stencil, double cycles, const Kernel& kernel) {
  const int sample_bytes = std::max(size_of(stencil.src.type), size_of(stencil.result));
  ThreadTiling tiling = ring_tiling(stencil, stencil.window.height + 3 * strip_height, sample_bytes, cycles);
  if (strips_go_side_by_side(stencil.dst) && run_side_by_side(call, stencil, tiling, kernel)) return true;
  tiling.row_multiple = strip_height;
  return for_each_tile_if_room(call, stencil, tiling, [&](const ThreadTile& tile) {
    const ThreadTile columns = middle_of(stencil, tile);
    std::optional<Middle> middle;
    if (columns.width > 0) middle.emplace(stencil, columns);
    Ends ends(stencil, tile, columns);
    for (std::int64_t y = 0; y < tile.height; y += strip_height) {
      ends.prefetch(y);
      if (middle) middle->run(y, kernel);
      ends.run(y, kernel);
    }
  });
}

}  // namespace tamis::detail::cpu
