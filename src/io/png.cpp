#include <libdeflate.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <vector>

#include "io/codecs.hpp"
#include "io/metadata/photo.hpp"

namespace tamis::io {
namespace {

constexpr double inches_per_metre = 1 / 0.0254;

/// Chunks that libpng hands over unread, as it does those that it does not know.
constexpr png_byte verbatim_chunks[] = "gAMA\0cHRM\0sRGB\0cICP\0acTL\0eXIf\0tEXt\0zTXt\0iTXt\0oFFs\0pCAL\0sCAL\0mDCV";

class Png {
 public:
  enum class Mode { read, write };

  Png(Mode mode, std::FILE* file) : mode_(mode), file_(file) {
    const auto create = mode == Mode::read ? png_create_read_struct : png_create_write_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (png == nullptr) throw std::bad_alloc();
    png_init_io(png, file);
    png_set_user_limits(png, max_image_side, max_image_side);
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_IF_SAFE, nullptr, 0);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, verbatim_chunks, sizeof verbatim_chunks / 5);
  }
  ~Png() {
    mode_ == Mode::read ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;

  /// libpng leaves `calls` by longjmp on an error, so they must own nothing that has a destructor.
  template <class Calls>
  void run(Calls calls) {
    if (setjmp(png_jmpbuf(png)) == 0) return calls();
    if (mode_ == Mode::write) fail("cannot write: ", std::ferror(file_) != 0 ? std::strerror(errno) : message_.data());
    if (std::feof(file_) != 0) fail("the PNG is truncated");
    fail("the PNG is damaged: ", message_.data());
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& text = static_cast<Png*>(png_get_error_ptr(png))->message_;
    std::snprintf(text.data(), text.size(), "%s", message);
    png_longjmp(png, 1);
  }

  Mode mode_;
  std::FILE* file_;
  std::array<char, 200> message_{};
};

bool has_palette(const Png& file) { return png_get_color_type(file.png, file.info) == PNG_COLOR_TYPE_PALETTE; }

/// The image that `png_set_expand` gives, known before libpng sets any memory aside for it.
RawLayout expanded_layout(const Png& file) {
  const int colour = png_get_color_type(file.png, file.info);
  const bool alpha = (colour & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(file.png, file.info, PNG_INFO_tRNS) != 0;
  return {png_get_bit_depth(file.png, file.info) == 16 ? Type::u16 : Type::u8,
          {png_get_image_width(file.png, file.info), png_get_image_height(file.png, file.info)},
          ((colour & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (alpha ? 1 : 0)};
}

/// Whether each pixel is read as the one number that the file stores: a palette's index, or a bit.
bool stays_as_stored(const Png& file, const ReadOptions& options) {
  const bool bits = png_get_bit_depth(file.png, file.info) == 1 && expanded_layout(file).channels == 1;
  return has_palette(file) ? options.stored_types || options.palette == Palette::keep : options.stored_types && bits;
}

RawLayout stored_layout(const Png& file) {
  return {has_palette(file) ? Type::u8 : Type::boolean, expanded_layout(file).size};
}

std::vector<PaletteColour> read_palette(const Png& file) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int count = 0;
  int alpha_count = 0;
  png_get_PLTE(file.png, file.info, &colours, &count);
  png_get_tRNS(file.png, file.info, &alphas, &alpha_count, nullptr);
  const auto full = [](int part) { return static_cast<std::uint16_t>(part * 257); };
  std::vector<PaletteColour> palette(count);
  for (int i = 0; i < count; ++i) {
    palette[i] = {full(colours[i].red), full(colours[i].green), full(colours[i].blue),
                  full(i < alpha_count ? alphas[i] : 255)};
  }
  return palette;
}

/// Every index in `image` needs a colour.
void write_palette(const Png& file, ConstView image, const std::vector<PaletteColour>& palette) {
  int count = static_cast<int>(palette.size());
  for (std::int64_t y = 0; y < image.size.height; ++y) {
    count = std::max(count, 1 + *std::max_element(image.row<png_byte>(y), image.row<png_byte>(y) + image.size.width));
  }
  std::array<png_color, 256> colours{};
  std::array<png_byte, 256> alphas{};
  int alpha_count = 0;
  const auto high = [](int part) { return static_cast<png_byte>(part >> 8); };
  for (int i = 0; i < std::ssize(palette); ++i) {
    colours[i] = {high(palette[i].red), high(palette[i].green), high(palette[i].blue)};
    alphas[i] = high(palette[i].alpha);
    if (alphas[i] != 255) alpha_count = i + 1;
  }
  png_set_PLTE(file.png, file.info, colours.data(), count);
  if (alpha_count > 0) png_set_tRNS(file.png, file.info, alphas.data(), alpha_count, nullptr);
}

Metadata read_metadata(const Png& file, const RawLayout& layout) {
  Metadata metadata{.alpha = layout.channels % 2 == 0 ? Alpha::straight : Alpha::none};
  const int bits = png_get_bit_depth(file.png, file.info);
  if (has_palette(file)) {
    metadata.provenance.expanded_palette = layout.channels > 1;
    if (layout.channels == 1) metadata.palette = read_palette(file);
  } else if (layout.channels == 1 && bits < 8) {
    metadata.max_value = max_value_for(layout.type, (1U << bits) - 1);
  }

  png_uint_32 x = 0;
  png_uint_32 y = 0;
  int unit = 0;
  if (png_get_pHYs(file.png, file.info, &x, &y, &unit) != 0 && x > 0 && y > 0) {
    const double scale = unit == PNG_RESOLUTION_METER ? inches_per_metre : 1;
    metadata.resolution = {x / scale, y / scale, unit == PNG_RESOLUTION_METER};
  }

  png_charp name = nullptr;
  png_bytep profile = nullptr;
  png_uint_32 length = 0;
  int compression = 0;
  if (png_get_iCCP(file.png, file.info, &name, &compression, &profile, &length) != 0) {
    metadata.icc_profile.assign(profile, profile + length);
  }
  return metadata;
}

/// XMP has to be corrected, so a packet that is compressed is opened.
std::string with_plain_xmp(std::string chunk) {
  using namespace std::string_view_literals;
  constexpr std::string_view plain = "XML:com.adobe.xmp\0\0\0\0\0"sv;
  if (!chunk.starts_with("XML:com.adobe.xmp\0\1\0\0\0"sv)) return chunk;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::string text(PNG_USER_CHUNK_MALLOC_MAX, '\0');
  std::size_t length = 0;
  const auto status = libdeflate_zlib_decompress(decompressor.get(), &chunk[plain.size()], chunk.size() - plain.size(),
                                                 text.data(), text.size(), &length);
  return status == LIBDEFLATE_SUCCESS ? std::string(plain).append(text, 0, length) : chunk;
}

/// Puts the chunks on colour in `metadata`, and gives the others that may be copied to a changed image.
Segments read_chunks(const Png& file, Metadata& metadata, Subjects& lost) {
  Segments segments;
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(file.png, file.info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    const std::string chunk_name(chunk.name, chunk.name + 4);
    if (chunk_name == "acTL") fail("animated PNG is not supported");
    if (chunk_name == "gAMA" || chunk_name == "cHRM" || chunk_name == "sRGB" || chunk_name == "cICP") {
      metadata.png_colour_chunks[chunk_name].assign(chunk.data, chunk.data + chunk.size);
    } else if (chunk_name.back() >= 'a' || chunk_name == "pCAL" || chunk_name == "sCAL" || chunk_name == "mDCV") {
      segments.push_back({chunk_name, with_plain_xmp({chunk.data, chunk.data + chunk.size})});
    } else {
      lost.insert(chunk_subject(chunk_name));
    }
  }
  return segments;
}

void write_chunk(const Png& file, const std::string& name, const void* bytes, std::size_t size) {
  png_unknown_chunk chunk{{}, static_cast<png_bytep>(const_cast<void*>(bytes)), size, PNG_HAVE_IHDR};
  name.copy(reinterpret_cast<char*>(chunk.name), 4);
  png_set_unknown_chunks(file.png, file.info, &chunk, 1);
}

void write_metadata(const Png& file, const Carried& carried) {
  const Metadata& metadata = carried.metadata;
  if (const auto& resolution = metadata.resolution) {
    const double scale = resolution->absolute ? inches_per_metre : 1;
    const auto whole = [&](double value) { return std::lround(std::fmin(value * scale, PNG_UINT_31_MAX)); };
    png_set_pHYs(file.png, file.info, whole(resolution->x), whole(resolution->y),
                 resolution->absolute ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
  }
  if (const auto& profile = metadata.icc_profile; !profile.empty()) {
    png_set_iCCP(file.png, file.info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile.data(), profile.size());
  }
  for (const auto& [name, bytes] : metadata.png_colour_chunks) write_chunk(file, name, bytes.data(), bytes.size());
  for (const auto& [name, bytes] : carried.segments) write_chunk(file, name, bytes.data(), bytes.size());
}

}  // namespace

Picture decode_png(InputFile& source, const ReadOptions& options) {
  Png file(Png::Mode::read, source.file());
  file.run([&] {
    png_set_crc_action(file.png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
    png_set_chunk_malloc_max(file.png, std::max<std::uint64_t>(source.size(), PNG_USER_CHUNK_MALLOC_MAX));
    png_set_chunk_cache_max(file.png, 0);  // Any number of them.
    png_read_info(file.png, file.info);
  });
  const bool as_stored = stays_as_stored(file, options);
  const RawLayout layout = as_stored ? stored_layout(file) : expanded_layout(file);
  Picture picture{allocate(layout, options), read_metadata(file, layout)};
  const View image = picture.image;
  file.run([&] {
    as_stored ? png_set_packing(file.png) : png_set_expand(file.png);
    png_set_swap(file.png);
    const int passes = png_set_interlace_handling(file.png);
    png_read_update_info(file.png, file.info);
    if (png_get_rowbytes(file.png, file.info) != static_cast<std::size_t>(image.row_bytes())) {
      png_error(file.png, "its transparency does not suit its colour type");
    }
    for (int pass = 0; pass < passes; ++pass) {
      for (std::int64_t y = 0; y < image.size.height; ++y) png_read_row(file.png, image.row<png_byte>(y), nullptr);
    }
    png_read_end(file.png, file.info);
  });
  Subjects lost;
  Segments segments = read_chunks(file, picture.metadata, lost);
  annotate_photo(picture, Format::png, std::move(segments), std::move(lost));
  return picture;
}

void encode_png(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried) {
  constexpr int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  const std::optional<Depth> depth = original_depth(image, carried.metadata);
  const std::vector<PaletteColour>& palette = carried.metadata.palette;
  const bool packed = palette.empty() && depth && (depth->step > 1 || image.type == Type::boolean);
  std::vector<std::byte> packed_row(packed ? image.row_bytes() : 0);

  Png file(Png::Mode::write, sink.file());
  file.run([&] {
    png_set_IHDR(file.png, file.info, image.size.width, image.size.height,
                 packed ? depth->bits() : 8 * size_of(image.type),
                 palette.empty() ? colour_types[image.channels - 1] : PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(file.png, options.compression);
    // Trying every row filter takes longer than light compression does.
    if (options.compression < 6)
      png_set_filter(file.png, 0, options.compression == 0 ? PNG_FILTER_NONE : PNG_FILTER_UP);
    if (!palette.empty()) write_palette(file, image, palette);
    write_metadata(file, carried);
    png_write_info(file.png, file.info);
    png_set_swap(file.png);
    for (std::int64_t y = 0; y < image.size.height; ++y) {
      if (packed) pack(image.row(y), image.type, image.size.width, *depth, packed_row.data());
      png_write_row(file.png, reinterpret_cast<png_const_bytep>(packed ? packed_row.data() : image.row(y)));
    }
    png_write_end(file.png, nullptr);
  });
}

}  // namespace tamis::io
