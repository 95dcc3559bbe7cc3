// Finds a TIFF's pages, and what they say of themselves.
#include <algorithm>
#include <bit>

#include "io/codecs.hpp"
#include "io/metadata/dialects.hpp"
#include "io/metadata/photo.hpp"
#include "io/tiff/handle.hpp"
#include "io/tiff/source.hpp"

namespace tamis::io {
namespace {

using std::uint16_t;
using std::uint32_t;

struct Directory {
  std::uint64_t offset = 0;
  Tags tags;
  std::int64_t images = 1;  ///< A stack can lie behind one directory, each image straight after the last.
};

/// The directories that are pages, and the others.
struct Contents {
  std::vector<Directory> pages;
  std::vector<Directory> masks;
  bool has_overviews = false;
};

Contents find_contents(TiffHandle& tiff, TagReader& reader) {
  Contents contents;
  std::vector<Directory> overviews;
  while (true) {
    const auto kind = tiff.get<uint32_t>(TIFFTAG_SUBFILETYPE);
    const bool mask = (kind & FILETYPE_MASK) != 0 || tiff.get<uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MASK;
    const std::uint64_t offset = TIFFCurrentDirOffset(tiff);
    ((kind & FILETYPE_REDUCEDIMAGE) != 0 ? overviews
     : mask                              ? contents.masks
                                         : contents.pages)
        .push_back({offset, reader.read(offset)});
    if (TIFFLastDirectory(tiff) != 0) break;
    tiff.check(TIFFReadDirectory(tiff) != 0);
  }
  if (contents.pages.empty()) contents.pages.swap(overviews.empty() ? contents.masks : overviews);
  contents.has_overviews = !overviews.empty();
  return contents;
}

Encoding::Kind kind_of(int sample_format) {
  switch (sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID: return Encoding::Kind::unsigned_integer;
    case SAMPLEFORMAT_INT: return Encoding::Kind::signed_integer;
    case SAMPLEFORMAT_IEEEFP: return Encoding::Kind::floating;
    default: fail("TIFF with complex samples is not supported");
  }
}

/// Turns to the directory, and describes its first image.
TiffPage describe(TiffHandle& tiff, const Directory& directory, const ReadOptions& options) {
  tiff.turn_to(directory.offset);
  const auto compression = tiff.get<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) fail("TIFF compression scheme ", compression, " is not supported");
  if (tiff.get<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) fail("TIFF with the ImageDepth tag is not supported");

  Grid grid{.page = {tiff.get<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.get<uint32_t>(TIFFTAG_IMAGELENGTH)},
            .samples = tiff.get<uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
            .encoding = {kind_of(tiff.get<uint16_t>(TIFFTAG_SAMPLEFORMAT)), tiff.get<uint16_t>(TIFFTAG_BITSPERSAMPLE)},
            .tiled = TIFFIsTiled(tiff) != 0};
  const Type type = type_for(grid.encoding, {.stored_types = true});
  checked_bytes({type, grid.page, grid.samples});
  if (tiff.get<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) grid.planes = grid.samples;
  grid.chunk = grid.tiled ? Size{tiff.get<uint32_t>(TIFFTAG_TILEWIDTH), tiff.get<uint32_t>(TIFFTAG_TILELENGTH)}
                          : Size{grid.page.width,
                                 std::min<std::int64_t>(tiff.get<uint32_t>(TIFFTAG_ROWSPERSTRIP), grid.page.height)};
  const bool compressed = compression != COMPRESSION_NONE;
  checked_bytes({type, {grid.chunk.width, compressed || grid.tiled ? grid.chunk.height : 1}, grid.interleaved()},
                std::max<std::uint64_t>(options.max_bytes, 1 << 26));

  // libtiff pads a short list with chunks that look as if they had been left out on purpose.
  const auto lists_all = [&](int code) {
    const Tag* list = find_tag(directory.tags, code);
    return list != nullptr && list->count >= static_cast<std::uint64_t>(grid.count());
  };
  if (!lists_all(TIFFTAG_STRIPOFFSETS) && !lists_all(TIFFTAG_TILEOFFSETS) && compression != COMPRESSION_OJPEG) {
    fail("the TIFF is truncated or damaged: it does not list all of its ", grid.tiled ? "tiles" : "strips");
  }
  return {directory.offset, grid, compressed};
}

/// What the current directory's samples stand for, if that is supported.
int photometric_of(TiffHandle& tiff, const Grid& grid) {
  int photometric = tiff.get<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  switch (photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_RGB: break;
    case PHOTOMETRIC_SEPARATED:
      if (grid.samples < 4) fail("TIFF with inks other than CMYK is not supported");
      break;
    case PHOTOMETRIC_PALETTE:
      if (grid.encoding.kind != Encoding::Kind::unsigned_integer || grid.samples > 1 || grid.encoding.bits > 16) {
        fail("TIFF with a palette is supported for one unsigned sample of up to 16 bits only");
      }
      break;
    case PHOTOMETRIC_YCBCR:
      if (tiff.get<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG || grid.planes > 1) {
        fail("YCbCr TIFF is supported only when interleaved and JPEG-compressed");
      }
      photometric = PHOTOMETRIC_RGB;
      break;
    default: fail("TIFF photometric interpretation ", photometric, " (Lab, a sensor mosaic or other) is not supported");
  }
  tiff.check((grid.tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff)) == grid.row_bytes());
  return photometric;
}

std::string_view description_in(const Tags& tags, bool (*is_wanted)(std::string_view)) {
  for (const Tag& tag : tags) {
    if (tag.code == TIFFTAG_IMAGEDESCRIPTION && is_wanted(text_of(tag))) return text_of(tag);
  }
  return {};
}

std::uint64_t stored_bytes(const Grid& grid) { return grid.row_bytes() * grid.page.height * grid.planes; }

/// Counts the images behind each directory, as tifffile, MetaMorph and ImageJ state them.
void count_images(TiffHandle& tiff, std::vector<Directory>& directories, std::uint64_t file_size,
                  const ReadOptions& options) {
  constexpr int metamorph_planes_tag = 33629;
  const std::int64_t stated = imagej_images(description_in(directories[0].tags, is_imagej));
  if (!options.page && directories.size() > 1 && stated > std::ssize(directories)) {
    fail("the TIFF is truncated: it has ", directories.size(), " of the ", stated, " pages that ImageJ counted");
  }
  for (Directory& directory : directories) {
    const std::int64_t samples = truncated_samples(description_in(directory.tags, is_shaped));
    const Tag* planes = find_tag(directory.tags, metamorph_planes_tag);
    const auto in_stack = std::max<std::int64_t>(stated, planes == nullptr ? 1 : planes->count);
    if (samples == 0 && (directories.size() > 1 || in_stack == 1)) continue;

    const TiffPage page = describe(tiff, directory, options);
    const Grid& grid = page.grid;
    const std::int64_t images =
        std::max<std::int64_t>(samples > 0 ? samples / grid.page.area() / grid.samples : in_stack, 1);
    const std::uint64_t room = file_size - std::min<std::uint64_t>(TIFFGetStrileOffset(tiff, 0), file_size);
    const bool plain = !page.compressed && !grid.tiled;
    if (plain && static_cast<std::uint64_t>(images) <= room / stored_bytes(grid)) {
      directory.images = images;
    } else if (images > 1 && options.page != 0) {
      fail("the TIFF's one directory stands for ", images, " images, but ",
           plain ? "the file is truncated" : "they are compressed or tiled, which is not supported",
           "; `page` 0 gives the first");
    }
  }
}

bool has_8_bits(const std::vector<PaletteColour>& palette) {
  const auto is_short = [](int part) { return part % 257 == 0 || part % 256 == 0; };
  return std::ranges::all_of(palette, [&](auto c) { return is_short(c.red) && is_short(c.green) && is_short(c.blue); });
}

/// The image that one directory gives.
struct Reading {
  RawLayout layout;
  Rendering rendering;
  int photometric = 0;
  int orientation = 1;
  std::vector<PaletteColour> palette;  ///< If the indices are kept.
};

Reading reading_of(TiffHandle& tiff, const Grid& grid, bool keeps_table, bool has_nodata, const ReadOptions& options) {
  Reading reading{.layout = {type_for(grid.encoding, options), grid.page, grid.samples},
                  .photometric = photometric_of(tiff, grid),
                  .orientation = tiff.get<uint16_t>(TIFFTAG_ORIENTATION)};
  const bool is_unsigned = grid.encoding.kind == Encoding::Kind::unsigned_integer;
  if (reading.photometric == PHOTOMETRIC_MINISWHITE) {
    if (grid.samples > 1 || !(is_unsigned || keeps_table)) {
      fail("TIFF with 0 for white is supported for one unsigned sample only");
    }
    reading.rendering.inverted = !keeps_table;
  }
  if (reading.photometric != PHOTOMETRIC_PALETTE) {
    // A few bits of grey are spread over a byte, but not those that a nodata value shows to be numbers.
    const bool numbers = has_nodata && grid.encoding.bits < 8 && !reading.rendering.inverted;
    if (is_unsigned && grid.encoding.bits <= 32 && !numbers) {
      reading.rendering.max_value = max_value_for(reading.layout.type, (std::uint64_t{1} << grid.encoding.bits) - 1);
    }
  } else if (keeps_table || options.stored_types) {
    reading.layout.type = grid.encoding.bits <= 8 ? Type::u8 : Type::u16;
    reading.palette = tiff.palette();
  } else {
    reading.layout = {has_8_bits(tiff.palette()) ? Type::u8 : Type::u16, grid.page, 3};
    reading.rendering.painted = true;
  }
  return reading;
}

/// Whether two directories can be pages of one batch.
bool are_alike(const Reading& a, const Reading& b) {
  return a.layout == b.layout && a.rendering.max_value == b.rendering.max_value && a.photometric == b.photometric &&
         a.orientation == b.orientation && a.palette == b.palette;
}

/// The fields that the current directory gives, whose tags are `tags`.
Metadata metadata_of(const TiffHandle& tiff, const Tags& tags, const Reading& reading) {
  Metadata metadata{.cmyk = reading.photometric == PHOTOMETRIC_SEPARATED,
                    .max_value = reading.rendering.max_value,
                    .resolution = resolution_in(tags),
                    .nodata = nodata_in(tags, reading.layout.type),
                    .palette = reading.palette,
                    .white_is_zero = reading.photometric == PHOTOMETRIC_MINISWHITE && !reading.rendering.inverted,
                    .provenance = {.expanded_palette = reading.rendering.painted}};
  uint16_t extra_count = 0;
  const uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) != 0 && extra_count > 0) {
    if (extras[extra_count - 1] == EXTRASAMPLE_UNASSALPHA) metadata.alpha = Alpha::straight;
    if (extras[extra_count - 1] == EXTRASAMPLE_ASSOCALPHA) metadata.alpha = Alpha::premultiplied;
  }
  uint32_t length = 0;
  const std::uint8_t* profile = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &length, &profile) != 0)
    metadata.icc_profile = {profile, profile + length};
  return metadata;
}

/// A stack has one nodata value and one colour profile, which a later page may leave unsaid.
void merge_page(const Metadata& page, Metadata& stack, Subjects& lost) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  if (page.nodata && !(stack.nodata && bits(*stack.nodata) == bits(*page.nodata))) {
    stack.nodata.reset();
    lost.insert("nodata that differs from page to page");
  }
  if (!page.icc_profile.empty() && page.icc_profile != stack.icc_profile) lost.insert("later pages' colour profiles");
}

/// Takes the directories' tags, but for those that Metadata has fields for.
void annotate(Annotations& annotations, std::vector<Directory>& directories) {
  for (Directory& directory : directories) {
    Tags& tags = directory.tags;
    keep_portable(tags, annotations.lost);
    const double photometric = number_of(tags, TIFFTAG_PHOTOMETRIC, 0);
    if (photometric == PHOTOMETRIC_PALETTE) drop(tags, {TIFFTAG_COLORMAP});
    std::erase_if(tags, [](const Tag& tag) { return tag.code == TIFFTAG_IMAGEDESCRIPTION && is_imagej(text_of(tag)); });
    annotations.pages.push_back(std::move(tags));
    annotations.pages.resize(annotations.pages.size() + directory.images - 1);
  }
  annotations.layout.batch = std::ssize(annotations.pages);
}

/// Empty unless the file has one mask, of bits, that fits its one page.
OpenMask mask_of(const std::shared_ptr<const InputFile>& file, TiffHandle& tiff, const Contents& contents,
                 const RawLayout& whole, const ReadOptions& options) {
  if (contents.masks.size() != 1 || whole.batch != 1) return {};
  const TiffPage page = describe(tiff, contents.masks.front(), options);
  if (page.grid.page != whole.size || page.grid.samples != 1 || page.grid.encoding != Encoding{.bits = 1}) return {};
  return [file, page, threads = options.threads] {
    return read_tiff_pages(file, {page}, {Type::boolean, page.grid.page}, {}, threads);
  };
}

}  // namespace

std::unique_ptr<Source> open_tiff(InputFile input, const ReadOptions& options) {
  const auto file = std::make_shared<const InputFile>(std::move(input));
  TiffHandle tiff(*file);
  TagReader reader([&](std::uint64_t offset, char* to, std::size_t count) { file->read_at(offset, to, count); },
                   file->size());
  Contents contents = find_contents(tiff, reader);
  count_images(tiff, contents.pages, file->size(), options);
  const Tags& head = contents.pages.front().tags;
  const std::string_view imagej = description_in(head, is_imagej);
  const bool keeps_table =
      options.palette == Palette::keep || (options.palette == Palette::keep_imagej && !imagej.empty());
  const bool has_nodata = find_tag(head, TIFFTAG_GDAL_NODATA) != nullptr;

  std::vector<TiffPage> pages;
  Reading first;
  Metadata metadata;
  Subjects lost;
  std::int64_t number = 0;
  for (const Directory& directory : contents.pages) {
    const std::int64_t start = std::exchange(number, number + directory.images);
    if (options.page && (*options.page < start || *options.page >= number)) continue;
    TiffPage page = describe(tiff, directory, options);
    const Reading reading = reading_of(tiff, page.grid, keeps_table, has_nodata, options);
    Metadata own = metadata_of(tiff, directory.tags, reading);
    if (pages.empty()) {
      first = reading;
      metadata = std::move(own);
    } else if (are_alike(reading, first)) {
      merge_page(own, metadata, lost);
    } else {
      fail("TIFF pages 0 and ", start, " differ in size, samples, palette or orientation; `page` chooses one");
    }
    for (std::int64_t image = start; image < number; ++image, page.shift += stored_bytes(page.grid)) {
      if (options.page.value_or(image) == image) pages.push_back(page);
    }
  }
  if (options.page) check_page(*options.page, number);
  RawLayout layout = first.layout;
  layout.batch = std::ssize(pages);
  checked_bytes(layout);

  metadata.imagej_description = imagej;
  if (!metadata.resolution && options.page && !imagej.empty()) metadata.resolution = resolution_in(head);
  // Programs that read georeferencing take no notice of an orientation.
  const bool on_map = std::ranges::any_of(head, is_georeferencing, &Tag::code);
  const bool turned = first.orientation >= 2 && first.orientation <= 8 && !on_map;

  const auto annotations = std::make_shared<Annotations>(
      Annotations{.file_name = file->name(), .layout = layout, .tag_format = reader.format, .lost = lost});
  annotate(*annotations, contents.pages);
  if (!turned) annotations->open_mask = mask_of(file, tiff, contents, annotations->layout, options);
  if (!contents.masks.empty() && !annotations->open_mask) annotations->lost.insert(mask_subject);
  if (contents.has_overviews) annotations->lost.insert("overviews");
  if (reader.found_damage) annotations->lost.insert("damaged tags");
  first.rendering.absent = metadata.nodata.value_or(0);
  if (metadata.nodata && (first.rendering.painted || first.rendering.inverted)) {
    metadata.nodata.reset();
    annotations->lost.insert("nodata");
  }
  metadata.provenance.annotations = annotations;
  metadata.provenance.page = options.page;

  std::unique_ptr<Source> source = read_tiff_pages(file, std::move(pages), layout, first.rendering, options.threads);
  source->metadata = std::move(metadata);
  if (!turned) return source;
  Picture picture = source->take(options);
  make_upright(picture, first.orientation);
  for (Tags& tags : annotations->pages) mark_upright(tags, first.orientation);
  annotations->layout.size = picture.image.size();
  return hold(std::move(picture), {});
}

}  // namespace tamis::io
