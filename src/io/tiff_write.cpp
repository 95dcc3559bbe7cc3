#include <algorithm>
#include <cstring>
#include <vector>

#include "io/codecs.hpp"
#include "io/samples.hpp"
#include "io/tiff_file.hpp"

namespace tamis::io {
namespace {

using Kind = Encoding::Kind;

void set_colour_tags(TIFF* tiff, int channels, const Metadata& metadata) {
  const int colours_at_most = channels - (metadata.alpha == Alpha::none ? 0 : 1);
  const int colours = metadata.cmyk && colours_at_most >= 4 ? 4 : colours_at_most >= 3 ? 3 : 1;
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               colours == 4   ? PHOTOMETRIC_SEPARATED
               : colours == 3 ? PHOTOMETRIC_RGB
                              : PHOTOMETRIC_MINISBLACK);
  if (channels > colours) {
    std::vector<std::uint16_t> extras(channels - colours, EXTRASAMPLE_UNSPECIFIED);
    if (metadata.alpha == Alpha::straight) extras.back() = EXTRASAMPLE_UNASSALPHA;
    if (metadata.alpha == Alpha::premultiplied) extras.back() = EXTRASAMPLE_ASSOCALPHA;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, channels - colours, extras.data());
  }
  if (const auto& profile = metadata.icc_profile; !profile.empty()) {
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
  }
}

void set_tags(TIFF* tiff, ConstView image, Encoding encoding, const WriteOptions& options) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(image.size.width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(image.size.height));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, encoding.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               encoding.kind == Kind::floating         ? SAMPLEFORMAT_IEEEFP
               : encoding.kind == Kind::signed_integer ? SAMPLEFORMAT_INT
                                                       : SAMPLEFORMAT_UINT);
  set_colour_tags(tiff, image.channels, options.metadata);
  if (const auto& resolution = options.metadata.resolution) {
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, resolution->x);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, resolution->y);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, resolution->absolute ? RESUNIT_INCH : RESUNIT_NONE);
  }
  if (options.compression > 0) {
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, options.compression);
    if (encoding.kind != Kind::floating && (encoding.bits == 8 || encoding.bits == 16)) {
      TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    }
  }
}

}  // namespace

void encode_tiff(OutputFile& sink, ConstView image, const WriteOptions& options) {
  if (image.channels > 65535) fail_with(ErrorCode::bad_value, "TIFF cannot hold ", image.channels, " channels");
  std::optional<Depth> depth = original_depth(image, options.metadata);
  if (depth && !depth->whole_bits()) depth.reset();
  const Encoding encoding = depth ? Encoding{.bits = depth->bits()} : encoding_of(image.type);

  const std::int64_t samples = image.size.width * image.channels;
  const std::int64_t row_bytes = (samples * encoding.bits + 7) / 8;
  const std::int64_t strip_rows = std::clamp<std::int64_t>((1 << 18) / row_bytes, 1, image.size.height);
  std::vector<std::byte> strip(strip_rows * row_bytes);  // libtiff's predictor overwrites what it is given.

  const std::int64_t page_bytes = row_bytes * image.size.height + std::ssize(options.metadata.icc_profile) + 1024;
  TiffFile tiff(sink.file(), page_bytes * image.batch > 4'000'000'000 ? "w8" : "w");
  // ImageJ takes its description of an uncompressed stack to mean that the pages adjoin, and libtiff's do not.
  const std::string& description = options.metadata.imagej_description;
  if (!description.empty() && (options.compression > 0 || image.batch == 1)) {
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
  }
  for (std::int64_t index = 0; index < image.batch; ++index) {
    set_tags(tiff, image, encoding, options);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));
    for (std::int64_t top = 0; top < image.size.height; top += strip_rows) {
      const std::int64_t rows = std::min(strip_rows, image.size.height - top);
      for (std::int64_t y = 0; y < rows; ++y) {
        if (depth) {
          pack(image.row(top + y, index), image.type, samples, *depth, &strip[y * row_bytes]);
        } else {
          std::memcpy(&strip[y * row_bytes], image.row(top + y, index), row_bytes);
        }
      }
      tiff.check(TIFFWriteEncodedStrip(tiff, top / strip_rows, strip.data(), rows * row_bytes) >= 0);
    }
    tiff.check(TIFFWriteDirectory(tiff) != 0);
  }
}

}  // namespace tamis::io
