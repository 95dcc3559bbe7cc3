// Image files and tables of weights. This is the library tamis::io; the filters themselves link no codec.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/image.hpp"
#include "tamis/kernel.hpp"

namespace tamis::io {

/// `pnm` is PBM, PGM, PPM or PFM, as the samples require; `raw` is samples with no header; `csv` is for writing only.
enum class Format : std::uint8_t { png, tiff, jpeg, pnm, npy, raw, csv };

/// The format that a name's extension stands for, in either case.
TAMIS_API std::optional<Format> format_of(const std::filesystem::path& path);

enum class Alpha : std::uint8_t { none, straight, premultiplied };

/// Pixels per inch; if not `absolute`, per some unit that the file does not name.
struct Resolution {
  double x = 0;
  double y = 0;
  bool absolute = true;

  friend constexpr bool operator==(Resolution, Resolution) = default;
};

/// Each part runs from 0 to 65535.
struct PaletteColour {
  std::uint16_t red = 0;
  std::uint16_t green = 0;
  std::uint16_t blue = 0;
  std::uint16_t alpha = 65535;

  friend constexpr bool operator==(PaletteColour, PaletteColour) = default;
};

/// The rest of what a file said: georeferencing, OME-XML, ImageJ's colours and labels, Exif, XMP, and unknown tags.
struct Annotations;

/// The file that a picture comes from, and how the picture differs from it. `write` passes the file's annotations on,
/// adjusted by these fields and to the size, type, channels and pages of the image that it is given.
struct Provenance {
  std::shared_ptr<const Annotations> annotations = {};
  Point origin = {};                      ///< The file's pixel that is the picture's first.
  std::optional<std::int64_t> page = {};  ///< The file's page that the picture is, if it is only one.
  /// For each of the picture's channels, the file's channel that it comes from, or -1. Empty if they are the file's.
  std::vector<int> channels = {};
  /// False for a derivative, a distance or a rescaling, to which the file's units and display ranges do not apply.
  bool same_quantity = true;
  bool expanded_palette = false;  ///< The file stores indices, and the picture has their colours.
};

/// What a file says about its samples. `write` keeps as much of it as the format can hold.
struct Metadata {
  Alpha alpha = Alpha::none;  ///< Whether the last channel is opacity.
  bool cmyk = false;          ///< The first four channels are inks. Otherwise one is grey and three are RGB.
  /// The largest sample that the file could store, such as 4095 for 12 bits, or 0 if its type says it all.
  /// Samples keep their values, except that grey of 1, 2 or 4 bits is spread over 0 to 255.
  std::uint32_t max_value = 0;
  std::optional<Resolution> resolution = {};
  std::vector<std::uint8_t> icc_profile = {};
  std::map<std::string, std::vector<std::uint8_t>> png_colour_chunks = {};  ///< gAMA, cHRM, sRGB and cICP.
  std::string imagej_description = {};                                      ///< A TIFF stack's axes and units.
  std::optional<double> nodata = {};        ///< The sample that stands for no measurement. It may be NaN.
  std::vector<PaletteColour> palette = {};  ///< The colour that shows each value of the one channel.
  bool white_is_zero = false;               ///< The one channel is shown inverted.
  Provenance provenance = {};
};

/// An upright image in host memory, whose pages are a batch. Without `ReadOptions::stored_types`, palettes are
/// expanded, bits and booleans become `u8`, and `u32`, `i64` and `u64` become `f64`, exactly or not at all.
struct Picture {
  Image image;
  Metadata metadata = {};
  Format format = Format::png;
};

/// What a headerless file holds: interleaved samples in this machine's byte order, with no padding. They are
/// read as `type`, and a `boolean` is true unless its byte is 0.
struct RawLayout {
  Type type = Type::u8;
  Size size = {};
  int channels = 1;
  std::int64_t batch = 1;

  friend constexpr bool operator==(RawLayout, RawLayout) = default;
};

/// The meaning of an NPY array's three axes: n counts images and c channels.
enum class Axes : std::uint8_t { hwc, nhw };

/// Whether a file's stored values are read, with their colours in the metadata, or the colours themselves.
enum class Palette : std::uint8_t {
  expand,
  keep,
  keep_imagej,  ///< Keep only ImageJ's tables, which show measurements. Its inverting table is one of them.
};

struct ReadOptions {
  std::uint64_t max_bytes = std::uint64_t{8} << 30;  ///< An image that would take more memory is refused unread.
  std::optional<std::int64_t> page = {};             ///< Only this image of the file, counting from 0.
  std::optional<RawLayout> raw = {};                 ///< The file has no header.
  std::optional<Axes> axes = {};                     ///< Needed if the last of three axes is longer than 4.
  /// Keep `u32`, `i64` and `u64`, read bits and booleans as `boolean`, and read a palette's indices, not its colours.
  bool stored_types = false;
  Palette palette = Palette::expand;
  int threads = 0;  ///< The most threads that decode a TIFF; 0 for all.
};

/// Reads PNG, TIFF, JPEG, PBM, PGM, PPM, PFM or NPY, told by content; "-" is standard input. A damaged or
/// truncated file is an error. Messages put the names of options in `backquotes`.
TAMIS_API Picture read_picture(const std::filesystem::path& path, const ReadOptions& options = {});

inline Image read(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return read_picture(path, options).image;
}

/// An axis of a picture.
struct Dimension {
  /// As in OME: T, Z, C, Y or X. S is a pixel's channels, and I is pages of which the file says no more.
  char name = 'I';
  std::int64_t size = 1;
  std::optional<double> spacing = {};  ///< From one sample to the next.
  std::string unit = {};               ///< Of the spacing, as the file spells it. It may be empty.
};

/// The axes of a picture with this layout, slowest first: those of its pages, then Y and X, then S if it has several
/// channels. They come from OME-XML, ImageJ's or tifffile's description, georeferencing, or the resolution.
TAMIS_API std::vector<Dimension> dimensions(const RawLayout& layout, const Metadata& metadata);

/// The spacing of `axis` in another `unit`, such as "nm" or "micron". Empty if it has none, or if the two units differ
/// and one of them is no known length.
TAMIS_API std::optional<double> spacing_in(const Dimension& axis, std::string_view unit);

/// What `metadata` has, in words for people, such as "georeferencing" and "Exif".
TAMIS_API std::vector<std::string> subjects(const Metadata& metadata);

struct WriteOptions {
  std::optional<Format> format = {};  ///< By default, what the extension says.
  Metadata metadata = {};
  int quality = 95;               ///< For JPEG: 1 to 100.
  int compression = 2;            ///< For PNG and TIFF, without loss: 0 (none) to 9 (smallest and slowest).
  std::optional<Size> tile = {};  ///< For TIFF: tiles of this size, in multiples of 16, in place of strips.
  int threads = 0;                ///< The most threads that encode a TIFF; 0 for all.
};

/// Writes `image`, from any device, beside `path` and then renames it, so that `path` is never half written; "-" is
/// standard output. Nothing is converted: the error is `bad_type` for samples that the format cannot hold,
/// `bad_value` for channels and `bad_size` for a batch or a size. A `boolean` takes one bit in PNG, TIFF and PBM.
/// Metadata that the format has no place for is left out; a `Writer`, in io_parts.hpp, says which.
TAMIS_API void write(const std::filesystem::path& path, ConstView image, const WriteOptions& options = {});

/// Numbers, row by row, over a divisor, which keeps fractions such as 1/9 exact.
struct Table {
  Size size = {};
  std::vector<double> values = {};
  std::int32_t divisor = 1;

  [[nodiscard]] Kernel kernel() const { return Kernel(size, values).divided_by(divisor); }
};

/// Reads numbers as people type them, such as "1 2 1; 2 4 2; 1 2 1". docs/cli.md lists the forms.
TAMIS_API Table parse_table(std::string_view text);

/// Reads a file of such text, a spreadsheet's CSV, or one channel in any image format.
TAMIS_API Table read_table(const std::filesystem::path& path);

/// The same for weights in three dimensions: a table for each page, all of one size and divisor. An NPY array of three
/// axes is (z, y, x), unless the last is 1 long and so is a channel.
TAMIS_API std::vector<Table> read_tables(const std::filesystem::path& path);

}  // namespace tamis::io
