// Chooses the codec, checks that a format can hold an image, and puts the file's name on every error.
#include "tamis/io.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <new>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct Codec {
  std::string_view name;
  Picture (*decode)(InputFile&, const ReadOptions&);
  void (*encode)(OutputFile&, ConstView, const WriteOptions&);
};

const Codec& codec_for(Format format) {
  static constexpr std::array<Codec, 7> codecs{{{"PNG", decode_png, encode_png},
                                                {"TIFF", decode_tiff, encode_tiff},
                                                {"JPEG", decode_jpeg, encode_jpeg},
                                                {"PBM/PGM/PPM/PFM", decode_pnm, encode_pnm},
                                                {"NPY", decode_npy, encode_npy},
                                                {"raw", decode_raw, encode_raw},
                                                {"CSV", nullptr, encode_csv}}};
  return codecs.at(static_cast<std::size_t>(format));
}

std::optional<Format> sniff(InputFile& source) {
  const std::string start = source.peek(8);
  if (start.starts_with("\x89PNG")) return Format::png;
  if (start.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (start.starts_with("\x93NUMPY")) return Format::npy;
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(magic)) return Format::tiff;
  }
  if (start.size() > 2 && start[0] == 'P' && "1234567fF"sv.find(start[1]) != std::string_view::npos &&
      " \t\r\n#"sv.find(start[2]) != std::string_view::npos) {
    return Format::pnm;
  }
  return {};
}

Picture decode(InputFile& source, const ReadOptions& options) {
  if (source.size() == 0) fail("the file is empty");
  const std::optional<Format> format = options.raw ? Format::raw : sniff(source);
  if (!format) fail("this is not PNG, TIFF, JPEG, PBM, PGM, PPM, PFM or NPY; `raw` describes a file with no header");
  Picture picture = codec_for(*format).decode(source, options);
  picture.format = *format;
  if (options.page && format != Format::tiff) {  // TIFF decodes only that page.
    const std::int64_t pages = picture.image.batch();
    if (*options.page < 0 || *options.page >= pages) fail("`page` is ", *options.page, " but the last is ", pages - 1);
    if (pages > 1) picture.image = Image::from(picture.image.view().item(*options.page), Host{});
  }
  return picture;
}

bool holds(Format format, Type type) {
  switch (format) {
    case Format::jpeg: return type == Type::u8;
    case Format::png: return type == Type::u8 || type == Type::u16 || type == Type::boolean;
    case Format::pnm: return type == Type::f32 || holds(Format::png, type);
    case Format::tiff:
    case Format::npy: return type != Type::bf16;
    default: return true;
  }
}

void check_fits(Format format, ConstView image, const Metadata& metadata) {
  const auto refuse = [&](ErrorCode code, const auto&... what) {
    fail_with(code, codec_for(format).name, " cannot hold ", what...);
  };
  if (image.empty()) refuse(ErrorCode::bad_size, "an image with no pixels");
  if (!holds(format, image.type)) refuse(ErrorCode::bad_type, name(image.type), " samples");
  if (format != Format::png && format != Format::jpeg && format != Format::pnm) return;

  if (image.type == Type::boolean && image.channels > 1) {
    refuse(ErrorCode::bad_type, "bool samples in ", image.channels, " channels");
  }
  if (image.batch > 1) refuse(ErrorCode::bad_size, image.batch, " pages");
  if (metadata.cmyk && format != Format::jpeg) refuse(ErrorCode::bad_value, "CMYK");
  if (metadata.alpha == Alpha::premultiplied) refuse(ErrorCode::bad_value, "premultiplied alpha");
  if (metadata.alpha == Alpha::straight && format != Format::png) refuse(ErrorCode::bad_value, "alpha");
  const bool holds_channels = format == Format::png ? image.channels <= 4
                              : metadata.cmyk       ? image.channels == 4
                                                    : image.channels == 1 || image.channels == 3;
  if (!holds_channels) refuse(ErrorCode::bad_value, image.channels, " channels");
}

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

template <class Action>
auto naming(const fs::path& path, const char* dash, Action action) {
  const std::string name = path == "-" ? dash : path.string();
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), name + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, name + ": out of memory");
  }
}

}  // namespace

std::optional<Format> format_of(const fs::path& path) {
  static constexpr std::pair<std::string_view, Format> extensions[] = {
      {".png", Format::png},   {".tif", Format::tiff}, {".tiff", Format::tiff}, {".jpg", Format::jpeg},
      {".jpeg", Format::jpeg}, {".pgm", Format::pnm},  {".ppm", Format::pnm},   {".pfm", Format::pnm},
      {".pnm", Format::pnm},   {".pbm", Format::pnm},  {".npy", Format::npy},   {".raw", Format::raw},
      {".csv", Format::csv}};
  std::string extension = path.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const auto& [known, format] : extensions) {
    if (extension == known) return format;
  }
  return {};
}

Picture read_picture(const fs::path& path, const ReadOptions& options) {
  return naming(path, "standard input", [&] {
    InputFile source(path);
    return decode(source, options);
  });
}

void write(const fs::path& path, ConstView image, const WriteOptions& options) {
  naming(path, "standard output", [&] {
    const std::optional<Format> format = options.format ? options.format : format_of(path);
    if (!format)
      fail("the name does not end in .png, .tif, .jpg, .pbm, .pgm, .ppm, .pfm, .npy, .raw or .csv; set `format`");
    if (options.quality < 1 || options.quality > 100) fail("`quality` is ", options.quality, ", not 1 to 100");
    if (options.compression < 0 || options.compression > 9)
      fail("`compression` is ", options.compression, ", not 0 to 9");
    check_fits(*format, image, options.metadata);
    if (image.data == nullptr) fail_with(ErrorCode::null_pointer, "the image has pixels but no data");
    const Image downloaded = image.device.is_cuda() ? Image::from(image, Host{}) : Image{};
    OutputFile sink(path);
    codec_for(*format).encode(sink, image.device.is_cuda() ? downloaded.view() : image, options);
    sink.commit();
  });
}

Table parse_table(std::string_view text) { return decode_table(text, Origin::typed); }

Table read_table(const fs::path& path) {
  return naming(path, "standard input", [&] {
    constexpr std::uint64_t limit = max_window_area * sizeof(double);
    InputFile source(path);
    if (source.size() > limit + 4096) fail("at ", source.size(), " bytes, this is too large for a table of weights");
    if (sniff(source)) return table_of(decode(source, {.max_bytes = limit}).image);
    return decode_table(source.peek(source.size()), Origin::saved);
  });
}

}  // namespace tamis::io
