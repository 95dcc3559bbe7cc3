// Writes a TIFF: its chunks as their parts come, compressed on every thread, and then its directories. libtiff could
// neither compress in parallel, nor take the parts of several pages in any order.
#include <libdeflate.h>

#include "io/codecs.hpp"
#include "io/parallel.hpp"
#include "io/tiff/grid.hpp"

namespace tamis::io {
namespace {

using Buffer = std::vector<std::byte>;

constexpr std::int64_t strip_bytes = 1 << 16;
constexpr std::int64_t round_bytes = 1 << 24;  ///< About this much is compressed between two writes.
constexpr std::uint64_t header_room = 16;

Tag short_tag(int code, std::uint64_t value, int count = 1) {
  return integer_tag(code, TIFF_SHORT, std::vector<std::uint64_t>(count, value));
}

Tag long_tag(int code, std::uint64_t value) { return integer_tag(code, TIFF_LONG, {value}); }

/// The chunks of pages of one shape. They go at `end`, the file's, which moves on.
class Chunks : public Sink {
 public:
  Chunks(std::FILE* file, std::uint64_t& end, const RawLayout& layout, std::optional<Depth> depth, bool planar,
         const WriteOptions& options)
      : file_(file),
        end_(end),
        depth_(depth),
        level_(options.compression),
        grid_{layout.size,
              layout.channels,
              depth ? Encoding{.bits = depth->bits()} : encoding_of(layout.type),
              tiff_block(layout, options),
              options.tile.has_value(),
              planar ? layout.channels : 1},
        offsets_(grid_.count() * layout.batch),
        sizes_(offsets_.size()),
        workers_(worker_count(options.threads)) {
    block = grid_.chunk;
    if (level_ > 0) return;
    // Uncompressed chunks adjoin in their order, as ImageJ expects of a stack.
    for (std::int64_t page = 0; page < layout.batch; ++page) {
      grid_.for_each_under({0, 0, layout.size.width, layout.size.height}, [&](const Grid::Cell& cell) {
        offsets_[page * grid_.count() + cell.index] = std::exchange(end_, end_ + grid_.bytes(cell));
      });
    }
  }

  void write(ConstView part, Place place) override {
    std::vector<Job> jobs;
    const std::int64_t most = std::max(round_bytes / grid_.row_bytes() / grid_.chunk.height, std::ssize(workers_));
    for (std::int64_t index = 0; index < part.batch; ++index) {
      grid_.for_each_under({place.x, place.y, part.size.width, part.size.height}, [&](const Grid::Cell& cell) {
        jobs.push_back({cell, part.item(index).crop({cell.x - place.x, cell.y - place.y, cell.width, cell.height}),
                        (place.page + index) * grid_.count() + cell.index});
        if (std::ssize(jobs) == most) run(std::exchange(jobs, {}));
      });
    }
    run(std::move(jobs));
  }

  /// Adds the tags that say how a page is stored.
  void describe(std::int64_t page, TagFormat format, Tags& tags) const {
    const auto list = [&](int code, const std::vector<std::uint64_t>& all) {
      const auto first = all.begin() + page * grid_.count();
      return integer_tag(code, format.big ? TIFF_LONG8 : TIFF_LONG, {first, first + grid_.count()});
    };
    const auto [kind, bits] = grid_.encoding;
    put(tags, long_tag(TIFFTAG_IMAGEWIDTH, grid_.page.width));
    put(tags, long_tag(TIFFTAG_IMAGELENGTH, grid_.page.height));
    put(tags, short_tag(TIFFTAG_SAMPLESPERPIXEL, grid_.samples));
    put(tags, short_tag(TIFFTAG_BITSPERSAMPLE, bits, grid_.samples));
    put(tags, short_tag(TIFFTAG_SAMPLEFORMAT,
                        kind == Encoding::Kind::floating         ? SAMPLEFORMAT_IEEEFP
                        : kind == Encoding::Kind::signed_integer ? SAMPLEFORMAT_INT
                                                                 : SAMPLEFORMAT_UINT,
                        grid_.samples));
    put(tags, short_tag(TIFFTAG_PLANARCONFIG, grid_.planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG));
    // With no predictor, which ImageJ before 1.53v takes no notice of under Deflate.
    put(tags, short_tag(TIFFTAG_COMPRESSION, level_ > 0 ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE));
    if (grid_.tiled) put(tags, long_tag(TIFFTAG_TILEWIDTH, grid_.chunk.width));
    put(tags, long_tag(grid_.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, grid_.chunk.height));
    put(tags, list(grid_.tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, offsets_));
    put(tags, list(grid_.tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, sizes_));
  }

 private:
  struct Job {
    Grid::Cell cell;
    ConstView pixels;
    std::int64_t number;  ///< Among the chunks of all pages.
    Buffer compressed = {};
  };

  struct Worker {
    Buffer stored, plane, compressed;
    std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{nullptr, nullptr};
  };

  /// The chunks take their places in the order of `jobs`, so the file is the same however many threads there are.
  void run(std::vector<Job> jobs) {
    for (const Job& job : jobs) {
      if (sizes_[job.number] != 0) fail_with(ErrorCode::bad_size, "the part overlaps one that has been written");
      sizes_[job.number] = grid_.bytes(job.cell);
    }
    parallel_for(std::ssize(jobs), static_cast<int>(workers_.size()), [&](std::int64_t i, int index) {
      Job& job = jobs[i];
      const std::span<const std::byte> stored = store(job, workers_[index]);
      if (level_ == 0) return write_at(file_, offsets_[job.number], stored.data(), stored.size());
      job.compressed = compress(stored, workers_[index]);
    });
    if (level_ == 0) return;
    for (const Job& job : jobs) {
      sizes_[job.number] = job.compressed.size();
      offsets_[job.number] = std::exchange(end_, end_ + job.compressed.size());
      write_at(file_, offsets_[job.number], job.compressed.data(), job.compressed.size());
    }
  }

  /// The chunk's samples as the file has them.
  std::span<const std::byte> store(const Job& job, Worker& worker) const {
    const ConstView pixels = job.pixels;
    const std::size_t bytes = grid_.bytes(job.cell);
    const bool padded = grid_.tiled && pixels.size != grid_.chunk;
    if (!padded && !depth_ && grid_.planes == 1 && pixels.row_stride == pixels.row_bytes())
      return {pixels.row(0), bytes};

    if (padded) worker.stored.clear();
    worker.stored.resize(bytes);
    const int size = size_of(pixels.type);
    const std::int64_t count = pixels.size.width * grid_.interleaved();
    worker.plane.resize(depth_ ? count * size : 0);
    for (std::int64_t y = 0; y < pixels.size.height; ++y) {
      std::byte* row = &worker.stored[y * grid_.row_bytes()];
      copy_samples(pixels.row(y) + job.cell.plane * size, grid_.planes * size, depth_ ? worker.plane.data() : row, size,
                   count, size);
      if (depth_) pack(worker.plane.data(), pixels.type, count, *depth_, row);
    }
    return worker.stored;
  }

  Buffer compress(std::span<const std::byte> stored, Worker& worker) const {
    if (!worker.compressor) worker.compressor = {libdeflate_alloc_compressor(level_), libdeflate_free_compressor};
    if (!worker.compressor) throw std::bad_alloc();
    Buffer& room = worker.compressed;
    room.resize(libdeflate_zlib_compress_bound(worker.compressor.get(), stored.size()));
    return {room.data(), room.data() + libdeflate_zlib_compress(worker.compressor.get(), stored.data(), stored.size(),
                                                                room.data(), room.size())};
  }

  std::FILE* file_;
  std::uint64_t& end_;
  std::optional<Depth> depth_;
  int level_;
  Grid grid_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint64_t> sizes_;
  std::vector<Worker> workers_;
};

/// The tags that say what the samples stand for. Bands that were no colours in `source`, its first page, stay so.
Tags colour_tags(const RawLayout& layout, const Metadata& metadata, const Tags& source, bool packed) {
  const int at_most = layout.channels - (metadata.alpha == Alpha::none ? 0 : 1);
  const bool bands = number_of(source, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB) == PHOTOMETRIC_MINISBLACK;
  const int colours = metadata.cmyk && at_most >= 4 ? 4 : at_most >= 3 && !bands ? 3 : 1;
  const bool indices = !metadata.palette.empty() && !packed &&
                       (layout.type == Type::u8 || (layout.type == Type::u16 && metadata.imagej_description.empty()));
  Tags tags{short_tag(TIFFTAG_PHOTOMETRIC, colours == 4             ? PHOTOMETRIC_SEPARATED
                                           : colours == 3           ? PHOTOMETRIC_RGB
                                           : indices                ? PHOTOMETRIC_PALETTE
                                           : metadata.white_is_zero ? PHOTOMETRIC_MINISWHITE
                                                                    : PHOTOMETRIC_MINISBLACK)};

  std::vector<std::uint64_t> extras;
  for (const double kind : numbers_of(source, TIFFTAG_EXTRASAMPLES)) {
    extras.push_back(kind == EXTRASAMPLE_ASSOCALPHA || kind == EXTRASAMPLE_UNASSALPHA ? static_cast<int>(kind) : 0);
  }
  extras.resize(layout.channels - colours);
  if (!extras.empty()) {
    extras.back() = metadata.alpha == Alpha::straight        ? EXTRASAMPLE_UNASSALPHA
                    : metadata.alpha == Alpha::premultiplied ? EXTRASAMPLE_ASSOCALPHA
                                                             : EXTRASAMPLE_UNSPECIFIED;
  }
  tags.push_back(integer_tag(TIFFTAG_EXTRASAMPLES, TIFF_SHORT, extras));

  if (std::vector<PaletteColour> palette = metadata.palette; !palette.empty()) {
    palette.resize(indices && layout.type == Type::u16 ? 65536 : 256);
    std::vector<std::uint64_t> parts;
    for (const auto part : {&PaletteColour::red, &PaletteColour::green, &PaletteColour::blue}) {
      for (const PaletteColour& colour : palette) parts.push_back(colour.*part);
    }
    tags.push_back(integer_tag(TIFFTAG_COLORMAP, TIFF_SHORT, parts));
  }
  const auto& profile = metadata.icc_profile;
  tags.push_back(bytes_tag(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, {profile.begin(), profile.end()}));
  return tags;
}

/// ImageJ reads samples of 1 and of 12 bits only if they are not compressed, so by default they are not.
WriteOptions for_imagej(WriteOptions options, std::optional<Depth> depth) {
  const bool packed = depth && (depth->bits() == 1 || depth->bits() == 12);
  if (packed && options.compression <= WriteOptions{}.compression) options.compression = 0;
  return options;
}

class TiffSink : public Sink {
 public:
  TiffSink(OutputFile& file, const RawLayout& layout, std::optional<Depth> depth, const WriteOptions& options,
           Carried carried)
      : file_(file.file()),
        layout_(layout),
        options_(options),
        carried_(std::move(carried)),
        colours_(colour_tags(layout, carried_.metadata, carried_.pages[0], depth.has_value())),
        image_(file_, end_, layout, depth,
               number_of(carried_.pages[0], TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
               for_imagej(options, depth)) {
    block = image_.block;
  }

  void write(ConstView part, Place place) override { image_.write(part, place); }

  void finish() override {
    std::optional<Chunks> mask;
    if (carried_.open_mask) {
      const RawLayout bits{Type::boolean, layout_.size};
      mask.emplace(file_, end_, bits, Depth{.max_value = 1}, false, options_);
      pour(*carried_.open_mask(), carried_.metadata.provenance.origin, *mask, bits);
    }
    const auto& source = carried_.metadata.provenance.annotations;
    const std::uint64_t start = end_;
    write_directories({.big = (source && source->tag_format.big) || start > UINT32_MAX}, mask);
    if (start > UINT32_MAX || end_ <= UINT32_MAX) return;
    end_ = start;
    write_directories({.big = true}, mask);
  }

 private:
  void write_directories(TagFormat format, const std::optional<Chunks>& mask) {
    const std::string header = format.header(0);
    write_at(file_, 0, header.data(), header.size());
    std::uint64_t link = header.size() - format.offset_bytes();
    const auto append = [&](Tags tags) {
      std::string bytes;
      const std::string offset =
          format.encode(append_directory(std::move(tags), format, end_, bytes), format.offset_bytes());
      write_at(file_, link, offset.data(), offset.size());
      write_at(file_, end_, bytes.data(), bytes.size());
      end_ += bytes.size();
      link = end_ - format.offset_bytes();
    };
    for (std::int64_t page = 0; page < layout_.batch; ++page) {
      Tags tags = carried_.pages[page];
      for (const Tag& tag : colours_) put(tags, tag);
      image_.describe(page, format, tags);
      append(std::move(tags));
    }
    if (!mask) return;
    Tags tags{long_tag(TIFFTAG_SUBFILETYPE, FILETYPE_MASK), short_tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK)};
    mask->describe(0, format, tags);
    append(std::move(tags));
  }

  std::FILE* file_;
  std::uint64_t end_ = header_room;
  RawLayout layout_;
  const WriteOptions& options_;
  Carried carried_;
  Tags colours_;
  Chunks image_;
};

}  // namespace

Size tiff_block(const RawLayout& layout, const WriteOptions& options) {
  const std::int64_t row_bytes = layout.size.width * layout.channels * size_of(layout.type);
  return options.tile.value_or(
      Size{layout.size.width, std::clamp<std::int64_t>(strip_bytes / row_bytes, 1, layout.size.height)});
}

std::unique_ptr<Sink> create_tiff(OutputFile& file, const RawLayout& layout, std::optional<Depth> depth,
                                  const WriteOptions& options, Carried carried) {
  return std::make_unique<TiffSink>(file, layout, depth, options, std::move(carried));
}

}  // namespace tamis::io
