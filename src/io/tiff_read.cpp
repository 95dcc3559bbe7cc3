// libtiff decompresses rows and tiles; this file finds the pages and turns what it gets into interleaved samples.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "io/codecs.hpp"
#include "io/samples.hpp"
#include "io/tiff_file.hpp"

namespace tamis::io {
namespace {

using std::uint16_t;
using std::uint32_t;
using Kind = Encoding::Kind;

/// What pages must share to be one batch.
struct Page {
  Size size;
  int samples = 1;
  Encoding encoding;
  int photometric = PHOTOMETRIC_MINISBLACK;
  int orientation = 1;

  friend bool operator==(const Page&, const Page&) = default;
};

Kind kind_of(int sample_format) {
  switch (sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID: return Kind::unsigned_integer;
    case SAMPLEFORMAT_INT: return Kind::signed_integer;
    case SAMPLEFORMAT_IEEEFP: return Kind::floating;
    default: fail("TIFF with complex samples is not supported");
  }
}

Page describe(TiffFile& tiff) {
  Page page{{tiff.get<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.get<uint32_t>(TIFFTAG_IMAGELENGTH)},
            tiff.get<uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
            {kind_of(tiff.get<uint16_t>(TIFFTAG_SAMPLEFORMAT)), tiff.get<uint16_t>(TIFFTAG_BITSPERSAMPLE)},
            tiff.get<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
            tiff.get<uint16_t>(TIFFTAG_ORIENTATION)};
  const auto compression = tiff.get<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) fail("TIFF compression scheme ", compression, " is not supported");
  if (tiff.get<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) fail("TIFF with the ImageDepth tag is not supported");
  const bool is_unsigned = page.encoding.kind == Kind::unsigned_integer;
  switch (page.photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB: break;
    case PHOTOMETRIC_SEPARATED:
      if (page.samples < 4) fail("TIFF with inks other than CMYK is not supported");
      break;
    case PHOTOMETRIC_MINISWHITE:
      if (!is_unsigned || page.samples > 1) fail("TIFF with 0 for white is supported for one unsigned sample only");
      break;
    case PHOTOMETRIC_PALETTE:
      if (!is_unsigned || page.samples > 1 || page.encoding.bits > 16) {
        fail("TIFF with a palette is supported for one unsigned sample of up to 16 bits only");
      }
      break;
    case PHOTOMETRIC_YCBCR:
      if (compression != COMPRESSION_JPEG || tiff.get<uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG) {
        fail("YCbCr TIFF is supported only when interleaved and JPEG-compressed");
      }
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      page.photometric = PHOTOMETRIC_RGB;
      break;
    default:
      fail("TIFF photometric interpretation ", page.photometric, " (Lab, a sensor mosaic or other) is not supported");
  }
  return page;
}

/// The offsets of the pages, without thumbnails.
std::vector<toff_t> find_pages(TiffFile& tiff) {
  std::vector<toff_t> pages;
  std::vector<toff_t> thumbnails;
  while (true) {
    const bool reduced = (tiff.get<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    (reduced ? thumbnails : pages).push_back(TIFFCurrentDirOffset(tiff));
    if (TIFFLastDirectory(tiff) != 0) return pages.empty() ? thumbnails : pages;
    tiff.check(TIFFReadDirectory(tiff) != 0);
  }
}

Metadata read_metadata(const TiffFile& tiff, const Page& page) {
  Metadata metadata{.cmyk = page.photometric == PHOTOMETRIC_SEPARATED};
  uint16_t extra_count = 0;
  const uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) != 0 && extra_count > 0) {
    if (extras[extra_count - 1] == EXTRASAMPLE_UNASSALPHA) metadata.alpha = Alpha::straight;
    if (extras[extra_count - 1] == EXTRASAMPLE_ASSOCALPHA) metadata.alpha = Alpha::premultiplied;
  }
  const auto x = tiff.get<float>(TIFFTAG_XRESOLUTION);
  const auto y = tiff.get<float>(TIFFTAG_YRESOLUTION);
  const auto unit = tiff.get<uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
  if (x > 0 && y > 0) metadata.resolution = {x * scale, y * scale, unit != RESUNIT_NONE};

  uint32_t length = 0;
  const std::uint8_t* profile = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &length, &profile) != 0)
    metadata.icc_profile.assign(profile, profile + length);
  return metadata;
}

/// ImageJ's description of the stack, if there is one. Past 4 GiB, only that tells of the pages after the first.
std::string imagej_description(const TiffFile& tiff, std::size_t pages) {
  const std::string_view description = tiff.get<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  if (!description.starts_with("ImageJ=")) return {};
  if (const std::size_t at = description.find("\nimages="); at != std::string_view::npos) {
    const auto images = std::strtoull(&description[at] + std::strlen("\nimages="), nullptr, 10);
    if (images > pages) fail("an ImageJ stack of ", images, " images in ", pages, " TIFF page(s) is not supported");
  }
  return std::string(description);
}

/// Decodes the current page's stored samples. A page in strips is read by rows, as if in tiles one row high.
void read_samples(TiffFile& tiff, const Page& page, View image, const ReadOptions& options) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const Size tile = tiled ? Size{tiff.get<uint32_t>(TIFFTAG_TILEWIDTH), tiff.get<uint32_t>(TIFFTAG_TILELENGTH)}
                          : Size{page.size.width, 1};
  const int planes = tiff.get<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
  const int interleaved = page.samples / planes;
  const int sample_bytes = size_of(image.type);

  const ReadOptions tile_limit{.max_bytes = std::max<std::uint64_t>(options.max_bytes, 1 << 26)};
  Image buffer = allocate({image.type, tile, interleaved}, tile_limit);
  const std::span<std::byte> stored = bytes_of(buffer);
  const std::int64_t row_bytes = (tile.width * interleaved * page.encoding.bits + 7) / 8;
  tiff.check((tiled ? TIFFTileSize(tiff) : TIFFScanlineSize(tiff)) == row_bytes * tile.height);

  for (int plane = 0; plane < planes; ++plane) {
    for (std::int64_t top = 0; top < page.size.height; top += tile.height) {
      for (std::int64_t left = 0; left < page.size.width; left += tile.width) {
        tiff.decode([&] {
          return tiled ? TIFFReadTile(tiff, stored.data(), left, top, 0, plane)
                       : TIFFReadScanline(tiff, stored.data(), top, plane);
        });
        if (page.photometric == PHOTOMETRIC_MINISWHITE) {
          for (std::byte& byte : stored.first(row_bytes * tile.height)) byte = ~byte;
        }
        for (std::int64_t y = 0; y < std::min(tile.height, page.size.height - top); ++y) {
          unpack(page.encoding, &stored[y * row_bytes], std::min(tile.width, page.size.width - left) * interleaved,
                 image.type, image.row(top + y) + left * image.pixel_bytes() + plane * sample_bytes,
                 planes * sample_bytes);
        }
      }
    }
  }
}

/// The current page's colours, which TIFF stores in 16 bits even when they have 8.
class Palette {
 public:
  Palette(TiffFile& tiff, const Page& page) {
    const uint16_t* channels[3] = {};
    tiff.check(TIFFGetField(tiff, TIFFTAG_COLORMAP, &channels[0], &channels[1], &channels[2]) != 0);
    for (int index = 0; index < 1 << page.encoding.bits; ++index) {
      for (const uint16_t* channel : channels) rgb_.push_back(channel[index]);
    }
  }

  [[nodiscard]] bool has_8_bits() const {
    return std::ranges::all_of(rgb_, [](int value) { return value % 257 == 0 || value % 256 == 0; });
  }

  template <class Sample>
  void paint(ConstView indices, View image) const {
    auto* to = image.row<Sample>(0);
    for (std::int64_t i = 0; i < image.size.area(); ++i) {
      const auto index = static_cast<std::size_t>(sample_at(indices.row(0), indices.type, i));
      for (int c = 0; c < 3; ++c) *to++ = rgb_[3 * index + c] >> (16 - 8 * sizeof(Sample));
    }
  }

 private:
  std::vector<uint16_t> rgb_;
};

Type index_type(const Page& page) { return page.encoding.bits <= 8 ? Type::u8 : Type::u16; }

/// Whether the page is read as the colours of its palette.
bool is_painted(const Page& page, const ReadOptions& options) {
  return page.photometric == PHOTOMETRIC_PALETTE && !options.stored_types;
}

void read_page(TiffFile& tiff, const Page& page, View image, const ReadOptions& options) {
  if (!is_painted(page, options)) return read_samples(tiff, page, image, options);
  Image indices(index_type(page), page.size);
  read_samples(tiff, page, indices, options);
  const Palette palette(tiff, page);
  image.type == Type::u8 ? palette.paint<std::uint8_t>(indices, image) : palette.paint<uint16_t>(indices, image);
}

RawLayout layout_of(TiffFile& tiff, const Page& page, std::int64_t pages, const ReadOptions& options) {
  if (page.photometric != PHOTOMETRIC_PALETTE)
    return {type_for(page.encoding, options), page.size, page.samples, pages};
  if (!is_painted(page, options)) return {index_type(page), page.size, 1, pages};
  return {Palette(tiff, page).has_8_bits() ? Type::u8 : Type::u16, page.size, 3, pages};
}

}  // namespace

Picture decode_tiff(InputFile& source, const ReadOptions& options) {
  TiffFile tiff(source.file(), "rm");
  std::vector<toff_t> offsets = find_pages(tiff);
  if (options.page) {
    if (*options.page < 0 || *options.page >= std::ssize(offsets)) {
      fail("`page` is ", *options.page, " but the last is ", offsets.size() - 1);
    }
    offsets = {offsets[*options.page]};
  }
  const auto turn_to = [&](std::size_t index) {
    tiff.check(TIFFSetSubDirectory(tiff, offsets[index]) != 0);
    return describe(tiff);
  };

  const Page first = turn_to(0);
  Picture picture{allocate(layout_of(tiff, first, std::ssize(offsets), options), options), read_metadata(tiff, first)};
  if (first.photometric == PHOTOMETRIC_PALETTE && options.stored_types) picture.metadata.icc_profile.clear();
  if (!options.page) picture.metadata.imagej_description = imagej_description(tiff, offsets.size());
  for (std::int64_t index = 0; index < std::ssize(offsets); ++index) {
    if (turn_to(index) != first || layout_of(tiff, first, 1, options).type != picture.image.type()) {
      fail("TIFF pages 0 and ", index, " differ in size, samples or orientation; `page` chooses one");
    }
    read_page(tiff, first, picture.image.view().item(index), options);
  }
  const auto [kind, bits] = first.encoding;
  if (kind == Kind::unsigned_integer && bits <= 32 && first.photometric != PHOTOMETRIC_PALETTE) {
    set_max_value(picture, (std::uint64_t{1} << bits) - 1);
  }
  make_upright(picture, first.orientation);
  return picture;
}

}  // namespace tamis::io
