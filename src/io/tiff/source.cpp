// Each thread takes a chunk, has libtiff decompress it, and unpacks the rows that are wanted into interleaved samples.
#include "io/tiff/source.hpp"

#include <map>

#include "io/fail.hpp"
#include "io/parallel.hpp"
#include "io/tiff/handle.hpp"
#include "tamis/pointwise.hpp"

namespace tamis::io {
namespace {

using Bytes = std::vector<std::byte>;

/// The pixels that one chunk has for a part.
struct Task {
  const TiffPage* page;
  Grid::Cell cell;
  Rect wanted;
  View to;
  Bytes* kept = nullptr;  ///< Where the whole chunk is, or is to be, kept. It is empty until that has been decoded.
};

/// One thread's own.
class Decoder {
 public:
  Decoder(const InputFile& file, Rendering rendering) : file_(file), rendering_(rendering), tiff_(file) {}

  void run(const Task& task) {
    const Grid& grid = task.page->grid;
    if (tiff_.turn_to(task.page->directory) && rendering_.painted) palette_ = tiff_.palette();
    const std::uint64_t offset = TIFFGetStrileOffset(tiff_, task.cell.index);
    const std::uint64_t stored_bytes = TIFFGetStrileByteCount(tiff_, task.cell.index);
    if (offset == 0 && stored_bytes == 0) return fill_absent(task);

    const std::int64_t skipped = (task.wanted.y - task.cell.y) * grid.row_bytes();
    if (!task.page->compressed) {
      if (stored_bytes < static_cast<std::uint64_t>(grid.bytes(task.cell)) || offset > file_.size()) {
        fail("the TIFF is truncated or damaged: ", grid.tiled ? "tile " : "strip ", task.cell.index, " is too short");
      }
      fetch(offset + task.page->shift + skipped, task.wanted.height * grid.row_bytes(), grid.encoding);
      return unpack_rows(task, buffer_.data());
    }
    if (task.kept == nullptr || task.kept->empty()) {
      decompress(grid, task.cell);
      if (task.kept != nullptr) task.kept->swap(buffer_);
    }
    unpack_rows(task, (task.kept != nullptr ? *task.kept : buffer_).data() + skipped);
  }

 private:
  void fetch(std::uint64_t offset, std::int64_t count, Encoding encoding) {
    buffer_.resize(count);
    file_.read_at(offset, buffer_.data(), count);
    if (tiff_.get<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) {
      TIFFReverseBits(reinterpret_cast<std::uint8_t*>(buffer_.data()), count);
    }
    if (TIFFIsByteSwapped(tiff_) != 0 && encoding.bits % 8 == 0) swap_bytes(buffer_, encoding.bits / 8);
    invert_if_due();
  }

  void decompress(const Grid& grid, const Grid::Cell& cell) {
    const std::int64_t count = grid.bytes(cell);
    buffer_.resize(count);
    if (grid.tiled) {
      tiff_.decode([&] { return TIFFReadEncodedTile(tiff_, cell.index, buffer_.data(), count); });
    } else if (cell.height == grid.chunk.height) {
      tiff_.decode([&] { return TIFFReadEncodedStrip(tiff_, cell.index, buffer_.data(), count); });
    } else {
      // Some programs pad the last strip, and libtiff's quick way with Deflate may then leave out its last samples.
      for (std::int64_t y = 0; y < cell.height; ++y) {
        tiff_.decode([&] { return TIFFReadScanline(tiff_, &buffer_[y * grid.row_bytes()], cell.y + y, cell.plane); });
      }
    }
    invert_if_due();
  }

  void invert_if_due() {
    if (!rendering_.inverted) return;
    for (std::byte& byte : buffer_) byte = ~byte;
  }

  void unpack_rows(const Task& task, const std::byte* rows) {
    const Grid& grid = task.page->grid;
    const View to = task.to;
    const std::int64_t skipped = (task.wanted.x - task.cell.x) * grid.interleaved();
    const int size = size_of(to.type);
    for (std::int64_t y = 0; y < to.size.height; ++y, rows += grid.row_bytes()) {
      if (rendering_.painted) {
        indices_.resize(to.size.width);
        unpack(grid.encoding, rows, to.size.width, Type::u16, reinterpret_cast<std::byte*>(indices_.data()), 2,
               skipped);
        paint(to, y);
      } else {
        unpack(grid.encoding, rows, to.size.width * grid.interleaved(), to.type, to.row(y) + task.cell.plane * size,
               grid.planes * size, skipped);
      }
    }
    spread(to, rendering_.max_value);
  }

  void paint(View to, std::int64_t y) const {
    const auto paint_row = [&]<class Sample>(Sample* sample) {
      for (const std::uint16_t index : indices_) {
        const PaletteColour colour = palette_[index];
        for (const int part : {colour.red, colour.green, colour.blue}) *sample++ = part >> (16 - 8 * sizeof(Sample));
      }
    };
    to.type == Type::u8 ? paint_row(to.row<std::uint8_t>(y)) : paint_row(to.row<std::uint16_t>(y));
  }

  void fill_absent(const Task& task) {
    const View to = task.to;
    if (rendering_.painted) {
      const bool is_index = rendering_.absent >= 0 && rendering_.absent < static_cast<double>(palette_.size());
      indices_.assign(to.size.width, is_index ? static_cast<std::uint16_t>(rendering_.absent) : 0);
      for (std::int64_t y = 0; y < to.size.height; ++y) paint(to, y);
      return;
    }
    Image sample(to.type, {1, 1});
    scale(host_view(&rendering_.absent, {1, 1}), sample);
    const Grid& grid = task.page->grid;
    const int size = size_of(to.type);
    for (std::int64_t y = 0; y < to.size.height; ++y) {
      copy_samples(sample.view().row(0), 0, to.row(y) + task.cell.plane * size, grid.planes * size,
                   to.size.width * grid.interleaved(), size);
    }
  }

  const InputFile& file_;
  Rendering rendering_;
  TiffHandle tiff_;
  std::vector<PaletteColour> palette_;
  Bytes buffer_;
  std::vector<std::uint16_t> indices_;
};

class TiffSource : public Source {
 public:
  TiffSource(std::shared_ptr<const InputFile> file, std::vector<TiffPage> pages, Rendering rendering, int threads)
      : file_(std::move(file)), pages_(std::move(pages)), rendering_(rendering), decoders_(worker_count(threads)) {}

  void read(View part, Place place) override {
    const Rect area{place.x, place.y, part.size.width, part.size.height};
    const bool more_below = part.batch == 1 && area.y + area.height < layout.size.height;
    Kept earlier = std::exchange(kept_, {});
    std::vector<Task> tasks;
    for (std::int64_t index = 0; index < part.batch; ++index) {
      const TiffPage& page = pages_[place.page + index];
      page.grid.for_each_under(area, [&](const Grid::Cell& cell) {
        const Kept::key_type key{&page, cell.index};
        kept_.insert(earlier.extract(key));
        Bytes* kept = (page.compressed && more_below) || kept_.contains(key) ? &kept_[key] : nullptr;
        const std::int64_t left = std::max(cell.x, area.x);
        const std::int64_t width = std::min(cell.x + cell.width, area.x + area.width) - left;
        const std::int64_t bottom = std::min(cell.y + cell.height, area.y + area.height);
        // An uncompressed strip may be the whole page, and can be read from any row.
        const std::int64_t step = page.compressed ? cell.height : (1 << 18) / page.grid.row_bytes() + 1;
        for (std::int64_t top = std::max(cell.y, area.y); top < bottom; top += step) {
          const Rect wanted{left, top, width, std::min(step, bottom - top)};
          tasks.push_back(
              {&page, cell, wanted, part.item(index).crop({left - area.x, top - area.y, width, wanted.height}), kept});
        }
      });
    }
    earlier.clear();
    parallel_for(std::ssize(tasks), static_cast<int>(decoders_.size()), [&](std::int64_t i, int worker) {
      std::unique_ptr<Decoder> decoder = std::move(decoders_[worker]);  // One that fails is not used again.
      if (!decoder) decoder = std::make_unique<Decoder>(*file_, rendering_);
      decoder->run(tasks[i]);
      decoders_[worker] = std::move(decoder);
    });
  }

 private:
  using Kept = std::map<std::pair<const TiffPage*, std::int64_t>, Bytes>;

  std::shared_ptr<const InputFile> file_;
  std::vector<TiffPage> pages_;
  Rendering rendering_;
  std::vector<std::unique_ptr<Decoder>> decoders_;
  Kept kept_;
};

}  // namespace

std::unique_ptr<Source> read_tiff_pages(std::shared_ptr<const InputFile> file, std::vector<TiffPage> pages,
                                        const RawLayout& layout, Rendering rendering, int threads) {
  const Grid grid = pages.front().grid;
  auto source = std::make_unique<TiffSource>(std::move(file), std::move(pages), rendering, threads);
  source->layout = layout;
  if (grid.tiled) source->tile = grid.chunk;
  return source;
}

}  // namespace tamis::io
