#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int icc_marker = JPEG_APP0 + 2;

/// `State` is libjpeg's compressor or decompressor.
template <class State>
class Jpeg : jpeg_error_mgr {
 public:
  Jpeg() {
    state.err = jpeg_std_error(this);
    error_exit = [](j_common_ptr common) { std::longjmp(static_cast<Jpeg*>(common->err)->escape_, 1); };
    // After most warnings libjpeg would go on, and make up grey pixels for what it cannot decode.
    emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_BOGUS_ICC) common->err->error_exit(common);
    };
  }
  ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;

  /// libjpeg leaves `calls` by longjmp on an error, so they must own nothing that has a destructor.
  template <class Calls>
  void run(Calls calls) {
    if (setjmp(escape_) == 0) return calls();
    if (msg_code == JERR_FILE_WRITE) fail("cannot write: ", std::strerror(errno));
    if (msg_code == JWRN_JPEG_EOF) fail("the JPEG is truncated");
    std::array<char, JMSG_LENGTH_MAX> message{};
    format_message(reinterpret_cast<j_common_ptr>(&state), message.data());
    fail(std::is_same_v<State, jpeg_compress_struct> ? "cannot encode" : "cannot decode",
         " the JPEG: ", message.data());
  }

  State state{};

 private:
  std::jmp_buf escape_{};
};

/// Files with Adobe's marker, which libjpeg also writes, store 255 for no ink.
void invert(std::span<std::byte> samples) {
  for (std::byte& sample : samples) sample = ~sample;
}

int orientation_of(const jpeg_decompress_struct& state) {
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    if (marker->marker == exif_marker && marker->data_length > 6 && std::memcmp(marker->data, "Exif\0", 6) == 0) {
      return exif_orientation({marker->data + 6, marker->data_length - 6});
    }
  }
  return 1;
}

std::optional<Resolution> resolution_of(const jpeg_decompress_struct& state) {
  const bool absolute = state.density_unit != 0;
  if (state.X_density == 0 || state.Y_density == 0 || (!absolute && state.X_density == state.Y_density)) return {};
  const double scale = state.density_unit == 2 ? 2.54 : 1;
  return Resolution{state.X_density * scale, state.Y_density * scale, absolute};
}

}  // namespace

Picture decode_jpeg(InputFile& source, const ReadOptions& options) {
  Jpeg<jpeg_decompress_struct> file;
  jpeg_decompress_struct& state = file.state;
  JOCTET* profile = nullptr;
  unsigned profile_size = 0;
  file.run([&] {
    jpeg_create_decompress(&state);
    jpeg_stdio_src(&state, source.file());
    jpeg_save_markers(&state, exif_marker, 0xffff);
    jpeg_save_markers(&state, icc_marker, 0xffff);
    jpeg_read_header(&state, TRUE);
    jpeg_read_icc_profile(&state, &profile, &profile_size);
  });
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(profile, std::free);
  const int orientation = orientation_of(state);
  Picture picture{allocate({Type::u8, {state.image_width, state.image_height}, state.num_components}, options),
                  {.cmyk = state.out_color_space == JCS_CMYK,
                   .resolution = resolution_of(state),
                   .icc_profile = {profile, profile + profile_size}}};
  file.run([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      JSAMPROW row = picture.image.view().row<JSAMPLE>(state.output_scanline);
      jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
  });
  if (picture.metadata.cmyk && state.saw_Adobe_marker != 0) invert(bytes_of(picture.image));
  make_upright(picture, orientation);
  return picture;
}

void encode_jpeg(OutputFile& sink, ConstView image, const WriteOptions& options) {
  const Metadata& metadata = options.metadata;
  std::vector<std::byte> copy(image.row_bytes());
  Jpeg<jpeg_compress_struct> file;
  jpeg_compress_struct& state = file.state;
  file.run([&] {
    jpeg_create_compress(&state);
    jpeg_stdio_dest(&state, sink.file());
    state.image_width = image.size.width;
    state.image_height = image.size.height;
    state.input_components = image.channels;
    state.in_color_space = metadata.cmyk ? JCS_CMYK : image.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, options.quality, TRUE);
    if (options.quality >= 90) state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    if (const auto& resolution = metadata.resolution; resolution && std::max(resolution->x, resolution->y) <= 65535) {
      state.density_unit = resolution->absolute ? 1 : 0;
      state.X_density = std::max(1L, std::lround(resolution->x));
      state.Y_density = std::max(1L, std::lround(resolution->y));
    }
    jpeg_start_compress(&state, TRUE);
    if (const auto& profile = metadata.icc_profile; !profile.empty()) {
      jpeg_write_icc_profile(&state, profile.data(), profile.size());
    }
    auto* row = reinterpret_cast<JSAMPROW>(copy.data());
    for (std::int64_t y = 0; y < image.size.height; ++y) {
      std::memcpy(row, image.row(y), copy.size());
      if (metadata.cmyk) invert(copy);
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
}

}  // namespace tamis::io
