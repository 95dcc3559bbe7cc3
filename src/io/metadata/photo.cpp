#include "io/metadata/photo.hpp"

#include <algorithm>
#include <array>

#include "io/metadata/xml.hpp"
#include "io/samples.hpp"

namespace tamis::io {
namespace {

using namespace std::string_view_literals;

constexpr int exif = TIFFTAG_EXIFIFD;
constexpr std::size_t most_jpeg_segment = 65533;

/// Where a format has a tag's bytes, or Exif's directories: in the segment with this name and start.
struct Home {
  Format format;
  int code;
  std::string_view name;
  std::string_view start;
};

constexpr std::array<Home, 5> homes{{{Format::jpeg, exif, "\xe1", "Exif\0\0"sv},
                                     {Format::jpeg, TIFFTAG_XMLPACKET, "\xe1", "http://ns.adobe.com/xap/1.0/\0"sv},
                                     {Format::jpeg, TIFFTAG_PHOTOSHOP, "\xed", "Photoshop 3.0\0"sv},
                                     {Format::png, exif, "eXIf", ""},
                                     {Format::png, TIFFTAG_XMLPACKET, "iTXt", "XML:com.adobe.xmp\0\0\0\0\0"sv}}};

/// The first directory alone: the second is a thumbnail of the old pixels.
void read_exif(std::string_view block, Annotations& annotations) {
  if (block.starts_with(homes[0].start)) block.remove_prefix(homes[0].start.size());
  TagReader reader([&](std::uint64_t offset, char* to, std::size_t count) { block.copy(to, count, offset); },
                   block.size());
  Tags tags = reader.read(reader.first_directory);
  keep_portable(tags, annotations.lost);
  drop(tags, {TIFFTAG_PHOTOMETRIC, TIFFTAG_PLANARCONFIG, TIFFTAG_EXTRASAMPLES, TIFFTAG_COLORMAP});
  for (Tag& tag : tags) put(annotations.pages[0], std::move(tag));
  annotations.tag_format.big_endian = reader.format.big_endian;
  if (reader.found_damage) annotations.lost.insert("damaged tags");
}

/// A camera's own notes may point into the block, so they keep their place and their byte order.
std::string exif_block(Tags tags, bool big_endian, Subjects& omissions) {
  const TagFormat format{.big_endian = big_endian};
  std::string block = format.header(0);
  Tag* directory = find_tag(tags, exif);
  if (Tag* notes = directory == nullptr ? nullptr : find_tag(directory->children, EXIFTAG_MAKERNOTE)) {
    if (notes->place >= block.size() && notes->place + notes->bytes.size() < most_jpeg_segment - 4096) {
      block.append(notes->place - block.size(), '\0').append(notes->bytes);
    } else {
      drop_immovable_notes(tags, omissions);
    }
  }
  const std::string header = format.header(append_directory(std::move(tags), format, 0, block));
  return block.replace(0, header.size(), header);
}

/// Each resource is "8BIM", its number, a name after its length, and its bytes after theirs. Both are padded to even.
std::string without_thumbnails(std::string_view resources) {
  const auto number = [&](std::size_t at, int bytes) {
    std::size_t value = 0;
    for (const unsigned char byte : resources.substr(std::min(at, resources.size()), bytes)) value = value << 8 | byte;
    return value;
  };
  std::string kept;
  while (resources.starts_with("8BIM")) {
    const std::size_t length_at = 6 + (number(6, 1) + 2) / 2 * 2;
    const std::string_view resource = resources.substr(0, length_at + 4 + (number(length_at, 4) + 1) / 2 * 2);
    if (number(4, 2) != 1033 && number(4, 2) != 1036) kept += resource;
    resources.remove_prefix(resource.size());
  }
  return kept.append(resources);
}

/// XMP gives a property as an attribute or as an element. A packet with nothing to correct stays to the letter.
void adjust_xmp(Tag& packet, Size size) {
  pugi::xml_document document;
  if (!parse_xml(text_of(packet), document)) return;
  bool changed = false;
  for (const auto& [name, side] : {std::pair<std::string, std::int64_t>{"tiff:ImageWidth", size.width},
                                   {"tiff:ImageLength", size.height},
                                   {"exif:PixelXDimension", size.width},
                                   {"exif:PixelYDimension", size.height}}) {
    const std::string text = std::to_string(side);
    const auto correct = [&](auto value) {
      changed |= value && value.value() != text && value.set_value(text.c_str());
    };
    correct(document.select_node(("//@" + name).c_str()).attribute());
    correct(document.select_node(("//" + name + "/text()").c_str()).node());
  }
  while (const pugi::xml_node thumbnails = document.select_node("//xmp:Thumbnails | //xap:Thumbnails").node()) {
    changed |= thumbnails.parent().remove_child(thumbnails);
  }
  if (changed) packet = bytes_tag(packet.code, TIFF_BYTE, print_xml(document));
}

}  // namespace

void drop_immovable_notes(Tags& tags, Subjects& omissions) {
  Tag* directory = find_tag(tags, exif);
  const Tag* notes = directory == nullptr ? nullptr : find_tag(directory->children, EXIFTAG_MAKERNOTE);
  if (notes == nullptr || notes->place == 0) return;
  // These count their offsets from their own start.
  for (const std::string_view start : {"Nikon\0\2"sv, "OLYMPUS\0"sv, "OM SYSTEM"sv, "FUJIFILM"sv, "Apple iOS"sv}) {
    if (notes->bytes.starts_with(start)) return;
  }
  drop(directory->children, {EXIFTAG_MAKERNOTE});
  omissions.insert("the camera's own notes");
}

void annotate_photo(Picture& picture, Format format, Segments segments, Subjects lost) {
  const auto annotations = std::make_shared<Annotations>();
  annotations->format = format;
  annotations->lost = std::move(lost);
  Tags& tags = annotations->pages.emplace_back();
  bool has_exif = false;
  for (Segment& segment : segments) {
    const auto* home = std::ranges::find_if(homes, [&](const Home& place) {
      return place.format == format && place.name == segment.name && segment.bytes.starts_with(place.start);
    });
    if (format == Format::jpeg && segment.bytes.starts_with("MPF\0"sv)) {
      annotations->lost.insert("the JPEG's further pictures");
    } else if (home == homes.end() || (home->code == exif ? has_exif : find_tag(tags, home->code) != nullptr)) {
      annotations->segments.push_back(std::move(segment));
    } else if (home->code == exif) {
      read_exif(segment.bytes, *annotations);
      has_exif = true;
    } else {
      put(tags, bytes_tag(home->code, TIFF_BYTE, segment.bytes.substr(home->start.size())));
    }
  }
  if (!picture.metadata.resolution) picture.metadata.resolution = resolution_in(tags);
  if (const double orientation = number_of(tags, TIFFTAG_ORIENTATION, 1); orientation >= 2 && orientation <= 8) {
    make_upright(picture, static_cast<int>(orientation));
    mark_upright(tags, static_cast<int>(orientation));
  }
  annotations->layout = layout_of(picture.image);
  picture.metadata.provenance.annotations = annotations;
}

void mark_upright(Tags& tags, int orientation) {
  Tag* x = find_tag(tags, TIFFTAG_XRESOLUTION);
  Tag* y = find_tag(tags, TIFFTAG_YRESOLUTION);
  if (orientation >= ORIENTATION_LEFTTOP && x != nullptr && y != nullptr) std::swap(x->code, y->code);
  put(tags, integer_tag(TIFFTAG_ORIENTATION, TIFF_SHORT, {ORIENTATION_TOPLEFT}));
  Tag* xmp = find_tag(tags, TIFFTAG_XMLPACKET);
  if (xmp == nullptr) return;
  for (const std::string_view before : {"tiff:Orientation=\"", "tiff:Orientation='", "<tiff:Orientation>"}) {
    const std::size_t at = xmp->bytes.find(before);
    if (at == std::string::npos) continue;
    if (char& digit = xmp->bytes[at + before.size()]; digit >= '2' && digit <= '8') digit = '1';
  }
}

void adjust_photo(Tags& tags, Size size) {
  if (Tag* directory = find_tag(tags, exif)) {
    for (Tag& tag : directory->children) {
      if (tag.code != EXIFTAG_PIXELXDIMENSION && tag.code != EXIFTAG_PIXELYDIMENSION) continue;
      const std::uint64_t side = tag.code == EXIFTAG_PIXELXDIMENSION ? size.width : size.height;
      tag = integer_tag(tag.code, TIFF_LONG, {side});
    }
  }
  if (Tag* packet = find_tag(tags, TIFFTAG_XMLPACKET)) adjust_xmp(*packet, size);
  if (Tag* resources = find_tag(tags, TIFFTAG_PHOTOSHOP)) {
    *resources = bytes_tag(TIFFTAG_PHOTOSHOP, TIFF_BYTE, without_thumbnails(resources->bytes));
  }
}

Segments photo_segments(Tags tags, const Annotations& source, const Change& change, Format format,
                        Subjects& omissions) {
  // Any tag of a photograph came from its Exif. Of a TIFF's, only some belong there.
  const auto home_code = [&](const Tag& tag) {
    if (tag.code == TIFFTAG_XMLPACKET || tag.code == TIFFTAG_PHOTOSHOP) return tag.code;
    return source.format != Format::tiff || subject_of(tag) == "Exif" ? exif : 0;
  };
  Segments segments;
  for (const Home& home : homes) {
    Tags held;
    for (const Tag& tag : tags) {
      if (home_code(tag) == home.code) held.push_back(tag);
    }
    if (home.format != format || held.empty()) continue;
    std::string bytes(home.start);
    bytes += home.code == exif ? exif_block(held, source.tag_format.big_endian, omissions) : held.front().bytes;
    if (format == Format::jpeg && bytes.size() > most_jpeg_segment) continue;
    segments.push_back({std::string(home.name), std::move(bytes)});
    std::erase_if(tags, [&](const Tag& tag) { return home_code(tag) == home.code; });
  }
  for (const Tag& tag : tags) omissions.insert(subject_of(tag));
  if (source.format != format) return segments;
  const bool same_values = change.same_quantity && change.to.type == change.from.type;
  for (const Segment& segment : source.segments) {
    if ((segment.name == "oFFs" && change.moved()) || (segment.name == "pCAL" && !same_values)) {
      omissions.insert(chunk_subject(segment.name));
    } else {
      segments.push_back(segment);
    }
  }
  return segments;
}

}  // namespace tamis::io
