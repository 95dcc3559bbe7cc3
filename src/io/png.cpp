#include <png.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <vector>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

constexpr double inches_per_metre = 1 / 0.0254;

/// Chunks that libpng hands over unread: four that describe colour, and the mark of an animation.
constexpr png_byte verbatim_chunks[] = "gAMA\0cHRM\0sRGB\0cICP\0acTL";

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
  return options.stored_types && (bits || has_palette(file));
}

RawLayout stored_layout(const Png& file) {
  return {has_palette(file) ? Type::u8 : Type::boolean, expanded_layout(file).size};
}

Metadata read_metadata(const Png& file, int channels) {
  Metadata metadata{.alpha = channels % 2 == 0 ? Alpha::straight : Alpha::none};
  const int bits = png_get_bit_depth(file.png, file.info);
  if (channels == 1 && bits < 8) metadata.max_value = (1U << bits) - 1;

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

  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(file.png, file.info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    const std::string chunk_name(chunk.name, chunk.name + 4);
    if (chunk_name == "acTL") fail("animated PNG is not supported");
    metadata.png_colour_chunks[chunk_name].assign(chunk.data, chunk.data + chunk.size);
  }
  return metadata;
}

void write_metadata(const Png& file, const Metadata& metadata) {
  if (const auto& resolution = metadata.resolution) {
    const double scale = resolution->absolute ? inches_per_metre : 1;
    const auto whole = [&](double value) { return std::lround(std::fmin(value * scale, PNG_UINT_31_MAX)); };
    png_set_pHYs(file.png, file.info, whole(resolution->x), whole(resolution->y),
                 resolution->absolute ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
  }
  if (const auto& profile = metadata.icc_profile; !profile.empty()) {
    png_set_iCCP(file.png, file.info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile.data(), profile.size());
  }
  for (const auto& [name, bytes] : metadata.png_colour_chunks) {
    png_unknown_chunk chunk{{}, const_cast<png_bytep>(bytes.data()), bytes.size(), PNG_HAVE_IHDR};
    name.copy(reinterpret_cast<char*>(chunk.name), 4);
    png_set_unknown_chunks(file.png, file.info, &chunk, 1);
  }
}

}  // namespace

Picture decode_png(InputFile& source, const ReadOptions& options) {
  Png file(Png::Mode::read, source.file());
  file.run([&] {
    png_set_crc_action(file.png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(file.png, file.info);
  });
  const bool as_stored = stays_as_stored(file, options);
  const RawLayout layout = as_stored ? stored_layout(file) : expanded_layout(file);
  Picture picture{allocate(layout, options), read_metadata(file, layout.channels)};
  if (as_stored) picture.metadata = {.resolution = picture.metadata.resolution};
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

  png_bytep exif = nullptr;
  png_uint_32 length = 0;
  if (png_get_eXIf_1(file.png, file.info, &length, &exif) != 0) make_upright(picture, exif_orientation({exif, length}));
  return picture;
}

void encode_png(OutputFile& sink, ConstView image, const WriteOptions& options) {
  constexpr int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  const std::optional<Depth> depth = original_depth(image, options.metadata);
  const bool packed = depth && (depth->step > 1 || image.type == Type::boolean);
  std::vector<std::byte> packed_row(packed ? image.row_bytes() : 0);

  Png file(Png::Mode::write, sink.file());
  file.run([&] {
    png_set_IHDR(file.png, file.info, image.size.width, image.size.height,
                 packed ? depth->bits() : 8 * size_of(image.type), colour_types[image.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(file.png, options.compression);
    // Trying every row filter takes longer than light compression does.
    if (options.compression < 6)
      png_set_filter(file.png, 0, options.compression == 0 ? PNG_FILTER_NONE : PNG_FILTER_UP);
    write_metadata(file, options.metadata);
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
