// Whole images and tables, in terms of sources and writers.
#include "tamis/io.hpp"

#include <cctype>
#include <cmath>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;

Table table_of(const Image& image) {
  if (image.channels() != 1 || image.batch() != 1) {
    fail("a table has one channel and one page, not ", image.channels(), " and ", image.batch());
  }
  Table table{image.size(), std::vector<double>(image.size().area())};
  for (std::int64_t i = 0; i < table.size.area(); ++i) {
    table.values[i] = sample_at(image.view().row(0), image.type(), i);
    if (!std::isfinite(table.values[i])) fail("row ", i / table.size.width + 1, " holds ", table.values[i]);
  }
  return table;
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
  return naming(input_name(path), [&] {
    constexpr std::uint64_t limit = max_window_area * sizeof(double);
    InputFile source(path);
    if (source.size() > limit + 4096) fail("at ", source.size(), " bytes, this is too large for a table of weights");
    const ReadOptions options{.max_bytes = limit};
    if (sniff(source)) return table_of(open_source(std::move(source), options)->take(options).image);
    return decode_table(source.peek(source.size()), Origin::saved);
  });
}

}  // namespace tamis::io
