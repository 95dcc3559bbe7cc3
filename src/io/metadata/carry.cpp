#include "io/metadata/carry.hpp"

#include <algorithm>
#include <cmath>

#include "io/metadata/dialects.hpp"
#include "io/metadata/photo.hpp"

namespace tamis::io {
namespace {

const Annotations& source_of(const Metadata& metadata) {
  static const Annotations none{.pages = {Tags{}}};
  return metadata.provenance.annotations ? *metadata.provenance.annotations : none;
}

bool describes_stack(const Tag& tag) {
  return tag.code == TIFFTAG_IMAGEDESCRIPTION && (is_ome(text_of(tag)) || is_shaped(text_of(tag)));
}

/// The planes of a mere colour picture are interleaved, which more programs read. Those of bands, or of a file that
/// names its axes, are part of what it says.
bool planes_matter(const Tags& tags) {
  return number_of(tags, TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_MINISBLACK ||
         std::ranges::any_of(tags, [](const Tag& tag) {
           return is_georeferencing(tag.code) || (describes_stack(tag) && !subject_of(tag).empty());
         });
}

Change change_of(const Metadata& metadata, const RawLayout& layout, std::string_view name) {
  const Provenance& provenance = metadata.provenance;
  const Annotations& source = source_of(metadata);
  Change change{.from = provenance.annotations ? source.layout : layout,
                .to = layout,
                .origin = provenance.origin,
                .channels = provenance.channels,
                .same_quantity = provenance.same_quantity,
                .old_name = source.file_name,
                .renamed = name != source.file_name};
  if (provenance.annotations && provenance.page) {
    check_page(*provenance.page, change.from.batch);
    if (change.from.batch > 1 && layout.batch == 1) change.page = provenance.page;
  }
  if (provenance.expanded_palette || (change.channels.empty() && change.from.channels != layout.channels)) {
    change.channels.assign(layout.channels, -1);
  }
  const Tags& tags = source.pages[change.page.value_or(0)];
  change.was_planar = number_of(tags, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  change.is_planar = change.was_planar && change.channels.empty() && planes_matter(source.pages[0]);
  return change;
}

/// The source's tags for each page of the new file. A stack's first page speaks for the others.
std::vector<Tags> choose_pages(const Metadata& metadata, const Change& change) {
  const std::vector<Tags>& pages = source_of(metadata).pages;
  if (!change.page && !change.restacked()) return pages;
  std::int64_t first = change.page.value_or(0);
  Tags own = pages[first];
  while (first > 0 && std::ranges::none_of(pages[first], describes_stack)) --first;
  if (own.empty() || !metadata.imagej_description.empty() || std::ranges::any_of(pages[first], describes_stack)) {
    const bool described = std::ranges::any_of(own, describes_stack);
    for (const Tag& tag : pages[first]) {
      if (describes_stack(tag) ? !described : find_tag(own, tag.code) == nullptr) own.push_back(tag);
    }
  }
  drop(own, {TIFFTAG_PAGENUMBER});
  return {own};
}

void adjust_page(Tags& tags, const Change& change, Subjects& omissions) {
  for (Tag& tag : tags) {
    if (!describes_stack(tag)) continue;
    const std::string_view text = text_of(tag);
    tag = text_tag(tag.code, is_ome(text) ? adjust_ome(text, change, omissions) : adjust_shaped(text, change));
  }
  // Before JSON, tifffile described only the shape.
  const bool reshaped =
      change.to.size != change.from.size || change.to.batch != change.from.batch || !change.channels.empty();
  std::erase_if(tags, [&](const Tag& tag) {
    const std::string_view text = text_of(tag);
    return tag.code == TIFFTAG_IMAGEDESCRIPTION && (text.empty() || (reshaped && text.starts_with("shape=(")));
  });
  adjust_geo(tags, change);
  adjust_photo(tags, change.to.size);
  drop_immovable_notes(tags, omissions);
  if (!change.is_planar) drop(tags, {TIFFTAG_PLANARCONFIG});
  if (change.channels.empty()) return;
  drop(tags, {TIFFTAG_EXTRASAMPLES, TIFFTAG_TRANSFERFUNCTION, TIFFTAG_COLORMAP, TIFFTAG_INKSET, TIFFTAG_INKNAMES,
              TIFFTAG_NUMBEROFINKS, TIFFTAG_DOTRANGE});
  if (std::ranges::count(change.channels, -1) != 0) drop(tags, {TIFFTAG_PHOTOMETRIC});
}

// Where one of Metadata's own fields is still what the tags said, they stay to the letter.

void set_resolution(std::vector<Tags>& pages, const std::optional<Resolution>& resolution, bool add) {
  if (resolution_in(pages[0]) == resolution) return;
  for (Tags& tags : pages) {
    const bool had = drop(tags, {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT});
    if (!(had || add) || !resolution || !(resolution->x > 0 && resolution->y > 0)) continue;
    const std::uint64_t unit = resolution->absolute ? RESUNIT_INCH : RESUNIT_NONE;
    put(tags, fraction_tag(TIFFTAG_XRESOLUTION, resolution->x));
    put(tags, fraction_tag(TIFFTAG_YRESOLUTION, resolution->y));
    put(tags, integer_tag(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, {unit}));
  }
}

void set_nodata(std::vector<Tags>& pages, std::optional<double> nodata, Type type) {
  if (nodata && nodata_in(pages[0], type) == nodata) return;
  for (Tags& tags : pages) {
    drop(tags, {TIFFTAG_GDAL_NODATA});
    if (nodata) put(tags, text_tag(TIFFTAG_GDAL_NODATA, std::isnan(*nodata) ? "nan" : text_for(*nodata)));
  }
}

bool holds_palette(Format format, const RawLayout& layout, const Metadata& metadata) {
  if (layout.channels != 1) return false;
  if (layout.type == Type::u8 && format == Format::png) return metadata.palette.size() <= 256;
  // ImageJ also shows deeper samples through its 256 colours.
  return format == Format::tiff &&
         (layout.type == Type::u8 || layout.type == Type::u16 || !metadata.imagej_description.empty());
}

/// Removes the fields that `format` has no place for.
void cut_to(Format format, const RawLayout& layout, Metadata& metadata) {
  if (!metadata.palette.empty() && !holds_palette(format, layout, metadata)) {
    metadata.palette.clear();
    metadata.icc_profile.clear();
  }
  if (format != Format::png) metadata.png_colour_chunks.clear();
  if (format != Format::tiff || layout.channels != 1) metadata.white_is_zero = false;
  if (format == Format::tiff) return;
  metadata.imagej_description.clear();
  metadata.nodata.reset();
  const auto& resolution = metadata.resolution;
  const bool too_fine = format == Format::jpeg && resolution && std::max(resolution->x, resolution->y) > 65535;
  if (too_fine || (format != Format::png && format != Format::jpeg)) metadata.resolution.reset();
  if (format != Format::png && format != Format::jpeg) metadata.icc_profile.clear();
}

Subjects subjects_of_fields(const Metadata& metadata) {
  const auto& resolution = metadata.resolution;
  const auto& chunks = metadata.png_colour_chunks;
  Subjects found;
  for (const auto& [present, subject] :
       {std::pair{resolution && (resolution->absolute || resolution->x != 1 || resolution->y != 1), "resolution"},
        {!metadata.icc_profile.empty(), "the colour profile"},
        {!chunks.empty() && !chunks.contains("sRGB"), "PNG's gamma and primaries"},
        {!metadata.imagej_description.empty(), "ImageJ's axes and units"},
        {metadata.nodata.has_value(), "nodata"},
        {!metadata.palette.empty(), "the palette"},
        {metadata.white_is_zero, "the inverting table"}}) {
    if (present) found.insert(subject);
  }
  return found;
}

constexpr const char* segments_subject = "comments and private data";

/// Whether the source's validity mask lies under all of an image of this size.
bool mask_covers(const Change& change) {
  return change.to.batch == 1 && change.origin.x >= 0 && change.origin.y >= 0 &&
         change.origin.x <= change.from.size.width - change.to.size.width &&
         change.origin.y <= change.from.size.height - change.to.size.height;
}

void finish_tiff(Carried& carried, const Change& change) {
  Metadata& metadata = carried.metadata;
  Tags& first = carried.pages[0];
  const auto has_ome = [](const Tag& tag) { return tag.code == TIFFTAG_IMAGEDESCRIPTION && is_ome(text_of(tag)); };
  const bool ome = std::ranges::any_of(first, has_ome);
  if (ome) metadata.max_value = 0;  // Its XML names the type.
  adjust_imagej(metadata.imagej_description, first, change, carried.omissions);
  if (!metadata.imagej_description.empty()) {
    first.insert(ome ? first.end() : first.begin(), text_tag(TIFFTAG_IMAGEDESCRIPTION, metadata.imagej_description));
  }
  if (std::ranges::any_of(metadata.palette, [](PaletteColour colour) { return colour.alpha != 65535; })) {
    carried.omissions.insert("the palette's transparency");
  }
  set_nodata(carried.pages, metadata.nodata, change.to.type);
}

}  // namespace

Carried carry(Metadata metadata, const RawLayout& layout, Format format, std::string_view name) {
  const Annotations& source = source_of(metadata);
  const Change change = change_of(metadata, layout, name);
  Carried carried{.pages = choose_pages(metadata, change), .omissions = source.lost};
  Subjects& omissions = carried.omissions;

  omissions.merge(subjects_of_fields(metadata));
  cut_to(format, layout, metadata);
  for (const std::string& kept : subjects_of_fields(metadata)) {
    if (!source.lost.contains(kept)) omissions.erase(kept);
  }
  if (!source.segments.empty() && source.format != format) omissions.insert(segments_subject);
  if (source.open_mask && format == Format::tiff && mask_covers(change)) {
    carried.open_mask = source.open_mask;
  } else if (source.open_mask) {
    omissions.insert(mask_subject);
  }
  carried.metadata = std::move(metadata);

  if (format == Format::tiff) carried.pages.resize(layout.batch);
  set_resolution(carried.pages, carried.metadata.resolution, format == Format::tiff);
  if (format == Format::tiff) {
    for (Tags& tags : carried.pages) adjust_page(tags, change, omissions);
    finish_tiff(carried, change);
  } else {
    adjust_photo(carried.pages[0], layout.size);
    carried.segments = photo_segments(std::move(carried.pages[0]), source, change, format, omissions);
  }
  omissions.erase("");
  return carried;
}

std::vector<std::string> subjects(const Metadata& metadata) {
  const Annotations& source = source_of(metadata);
  Subjects found = subjects_of_fields(metadata);
  found.insert(source.lost.begin(), source.lost.end());
  for (const Tag& tag : source.pages[0]) found.insert(subject_of(tag));
  if (!source.segments.empty()) found.insert(segments_subject);
  if (source.open_mask) found.insert(mask_subject);
  found.erase("");
  return {found.begin(), found.end()};
}

}  // namespace tamis::io
