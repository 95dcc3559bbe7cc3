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

// This needs <cstdio> first.
#include <jpeglib.h>

// The numbers in this depend on the configuration that jpeglib.h has included.
#include <jerror.h>

#include "io/codecs.hpp"
#include "io/metadata/photo.hpp"

namespace tamis::io {
namespace {

constexpr int adobe_marker = JPEG_APP0 + 14;

/// After other warnings libjpeg would go on, and make up pixels for what it cannot decode.
bool is_harmless(j_common_ptr common) {
  switch (common->err->msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_BOGUS_ICC:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL: return true;
    case JWRN_EXTRANEOUS_DATA: {
      // Bytes that are left over after a scan show that it was misread, unless they are padding.
      const auto* state = reinterpret_cast<j_decompress_ptr>(common);
      const JOCTET* end = state->src->next_input_byte;
      return state->input_scan_number == 0 ||
             std::all_of(end - common->err->msg_parm.i[0], end, [](JOCTET byte) { return byte == 0; });
    }
    default: return false;
  }
}

/// `State` is libjpeg's compressor or decompressor.
template <class State>
class Jpeg : jpeg_error_mgr {
 public:
  Jpeg() {
    state.err = jpeg_std_error(this);
    error_exit = [](j_common_ptr common) { std::longjmp(static_cast<Jpeg*>(common->err)->escape_, 1); };
    emit_message = [](j_common_ptr common, int level) {
      if (level < 0 && !is_harmless(common)) common->err->error_exit(common);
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

/// All that were saved but the colour profile's.
Segments segments_of(const jpeg_decompress_struct& state) {
  Segments segments;
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    std::string bytes(marker->data, marker->data + marker->data_length);
    if (!bytes.starts_with("ICC_PROFILE")) segments.push_back({{static_cast<char>(marker->marker)}, std::move(bytes)});
  }
  return segments;
}

std::optional<Resolution> resolution_of(const jpeg_decompress_struct& state) {
  const bool absolute = state.density_unit != 0;
  if (state.X_density == 0 || state.Y_density == 0 || (!absolute && state.X_density == state.Y_density)) return {};
  const double scale = state.density_unit == 2 ? 2.54 : 1;
  return Resolution{state.X_density * scale, state.Y_density * scale, absolute};
}

/// JFIF has whole numbers of pixels, in an inch or in a centimetre.
void set_density(jpeg_compress_struct& state, Resolution resolution) {
  const auto is_whole = [](double value) { return std::abs(value - std::round(value)) < 1e-6; };
  const bool metric = resolution.absolute && !is_whole(resolution.x) && is_whole(resolution.x / 2.54);
  state.density_unit = metric ? 2 : resolution.absolute ? 1 : 0;
  state.X_density = std::max(1L, std::lround(resolution.x / (metric ? 2.54 : 1)));
  state.Y_density = std::max(1L, std::lround(resolution.y / (metric ? 2.54 : 1)));
}

}  // namespace

Picture decode_jpeg(InputFile& source, const ReadOptions& options) {
  Jpeg<jpeg_decompress_struct> file;
  jpeg_decompress_struct& state = file.state;
  const std::string bytes = source.peek(source.size());
  JOCTET* profile = nullptr;
  unsigned profile_size = 0;
  file.run([&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const JOCTET*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, JPEG_COM, 0xffff);
    for (int marker = JPEG_APP0 + 1; marker < JPEG_APP0 + 16; ++marker) {
      if (marker != adobe_marker) jpeg_save_markers(&state, marker, 0xffff);
    }
    jpeg_read_header(&state, TRUE);
    jpeg_read_icc_profile(&state, &profile, &profile_size);
  });
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(profile, std::free);
  Segments segments = segments_of(state);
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
  Subjects lost;
  if (bytes.find_first_not_of("\0\xff\r\n ", bytes.size() - state.src->bytes_in_buffer, 5) != std::string::npos) {
    lost.insert("data after the picture");  // Such as a motion photo's video.
  }
  annotate_photo(picture, Format::jpeg, std::move(segments), std::move(lost));
  return picture;
}

void encode_jpeg(OutputFile& sink, ConstView image, const WriteOptions& options, const Carried& carried) {
  const Metadata& metadata = carried.metadata;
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
    if (metadata.resolution) set_density(state, *metadata.resolution);
    jpeg_start_compress(&state, TRUE);
    for (const auto& [marker, bytes] : carried.segments) {
      jpeg_write_marker(&state, static_cast<JOCTET>(marker[0]), reinterpret_cast<const JOCTET*>(bytes.data()),
                        bytes.size());
    }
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
