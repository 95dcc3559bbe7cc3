// Whole images and tables, in terms of sources and writers.
#include "tamis/io.hpp"

#include <cctype>
#include <cmath>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

std::vector<Table> tables_of(ConstView pages) {
  if (pages.channels != 1) fail("a table has one channel, not ", pages.channels);
  std::vector<Table> tables(pages.batch, {pages.size, std::vector<double>(pages.size.area())});
  for (std::int64_t page = 0; page < pages.batch; ++page) {
    for (std::int64_t i = 0; i < pages.size.area(); ++i) {
      const double value = tables[page].values[i] = sample_at(pages.row(0, page), pages.type, i);
      if (!std::isfinite(value)) fail("row ", i / pages.size.width + 1, " holds ", value);
    }
  }
  return tables;
}

/// An array that was read as rows, columns and channels, as pages, rows and columns.
ConstView as_pages(ConstView array) {
  const Size page{array.channels, array.size.width};
  return {array.data, array.type, page, 1, array.pixel_bytes(), array.size.height, array.row_stride};
}

}  // namespace

std::optional<Format> format_of(const fs::path& path) {
  static constexpr std::pair<std::string_view, Format> extensions[] = {
      {".png", Format::png},   {".tif", Format::tiff}, {".tiff", Format::tiff}, {".jpg", Format::jpeg},
      {".jpeg", Format::jpeg}, {".pgm", Format::pnm},  {".ppm", Format::pnm},   {".pfm", Format::pnm},
      {".pnm", Format::pnm},   {".pbm", Format::pnm},  {".npy", Format::npy},   {".raw", Format::raw},
      {".csv", Format::csv},   {".btf", Format::tiff}, {".tf2", Format::tiff},  {".tf8", Format::tiff},
      {".gtiff", Format::tiff}};
  std::string extension = path.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const auto& [known, format] : extensions) {
    if (extension == known) return format;
  }
  return {};
}

Picture read_picture(const fs::path& path, const ReadOptions& options) {
  return naming(input_name(path), [&] { return open_source(InputFile(path), options)->take(options); });
}

void write(const fs::path& path, ConstView image, const WriteOptions& options) {
  Writer writer(path, layout_of(image), options);
  writer.write(image);
  writer.commit();
}

Table parse_table(std::string_view text) { return decode_table(text, Origin::typed); }

Table read_table(const fs::path& path) {
  std::vector<Table> tables = read_tables(path);
  return naming(input_name(path), [&] {
    if (tables.size() != 1) fail("a table has one channel and one page, but this has three axes");
    return std::move(tables.front());
  });
}

std::vector<Table> read_tables(const fs::path& path) {
  return naming(input_name(path), [&]() -> std::vector<Table> {
    constexpr std::uint64_t limit = max_window_area * sizeof(double);
    InputFile source(path);
    if (source.size() > limit + 4096) fail("at ", source.size(), " bytes, this is too large for a table of weights");
    if (!sniff(source)) return {decode_table(source.peek(source.size()), Origin::saved)};
    const ReadOptions options{.max_bytes = limit, .axes = Axes::hwc};
    const Picture picture = open_source(std::move(source), options)->take(options);
    const ConstView image = picture.image;
    return tables_of(picture.format == Format::npy && image.channels > 1 && image.batch == 1 ? as_pages(image) : image);
  });
}

}  // namespace tamis::io
