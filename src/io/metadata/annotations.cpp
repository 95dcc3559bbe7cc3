#include "io/metadata/annotations.hpp"

#include <algorithm>
#include <cmath>

#include "io/metadata/dialects.hpp"

namespace tamis::io {
namespace {

bool is_among(int code, std::initializer_list<int> codes) { return std::ranges::count(codes, code) != 0; }

/// The name of what a tag holds, if that shows the old pixels or points into the old file.
const char* unportable_subject(const Tag& tag) {
  constexpr int metamorph_first = 33628;
  constexpr int zeiss_lsm = 34412;
  if (tag.code == TIFFTAG_SUBIFD) return "overviews";
  if (tag.code == TIFFTAG_IMAGESOURCEDATA) return "Photoshop's layers";
  if (tag.code >= metamorph_first && tag.code < metamorph_first + 4) return "MetaMorph's tags";
  if (tag.code == zeiss_lsm) return "Zeiss's LSM tag";
  if (tag.children.empty() && (tag.type == TIFF_IFD || tag.type == TIFF_IFD8)) return "private directories";
  return nullptr;
}

}  // namespace

std::string subject_of(const Tag& tag) {
  const int code = tag.code;
  if (is_georeferencing(code)) return "georeferencing";
  if (code == TIFFTAG_GDAL_METADATA) return "GDAL's metadata";
  if (code == TIFFTAG_XMLPACKET) return "XMP";
  if (code == TIFFTAG_PHOTOSHOP) return "Photoshop's resources";
  if (code == TIFFTAG_RICHTIFFIPTC) return "IPTC";
  if (is_among(code, {imagej_sizes_tag, imagej_data_tag, TIFFTAG_COLORMAP})) return "ImageJ's colours and labels";
  if (code == TIFFTAG_IMAGEDESCRIPTION) {
    if (is_ome(text_of(tag))) return "OME-XML";
    if (is_shaped(text_of(tag))) return says_more_than_shape(text_of(tag)) ? "tifffile's description" : "";
    return "Exif";
  }
  constexpr int windows_title = 40091;
  if ((code >= windows_title && code < windows_title + 5) ||
      is_among(code, {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD, TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                      TIFFTAG_COPYRIGHT, TIFFTAG_HOSTCOMPUTER, TIFFTAG_DOCUMENTNAME})) {
    return "Exif";
  }
  const bool is_field = is_among(code, {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT,
                                        TIFFTAG_GDAL_NODATA, TIFFTAG_PHOTOMETRIC, TIFFTAG_EXTRASAMPLES});
  const bool is_trifle = is_among(code, {TIFFTAG_SOFTWARE, TIFFTAG_PAGENUMBER, TIFFTAG_ORIENTATION,
                                         TIFFTAG_PLANARCONFIG, TIFFTAG_YCBCRPOSITIONING});
  return is_field || is_trifle ? "" : "other TIFF tags";
}

void keep_portable(Tags& tags, Subjects& lost) {
  drop(tags, {TIFFTAG_SUBFILETYPE,     TIFFTAG_OSUBFILETYPE,   TIFFTAG_IMAGEWIDTH,      TIFFTAG_IMAGELENGTH,
              TIFFTAG_BITSPERSAMPLE,   TIFFTAG_COMPRESSION,    TIFFTAG_FILLORDER,       TIFFTAG_STRIPOFFSETS,
              TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_ROWSPERSTRIP,   TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_MINSAMPLEVALUE,
              TIFFTAG_MAXSAMPLEVALUE,  TIFFTAG_FREEOFFSETS,    TIFFTAG_FREEBYTECOUNTS,  TIFFTAG_GROUP3OPTIONS,
              TIFFTAG_GROUP4OPTIONS,   TIFFTAG_PREDICTOR,      TIFFTAG_TILEWIDTH,       TIFFTAG_TILELENGTH,
              TIFFTAG_TILEOFFSETS,     TIFFTAG_TILEBYTECOUNTS, TIFFTAG_SAMPLEFORMAT,    TIFFTAG_SMINSAMPLEVALUE,
              TIFFTAG_SMAXSAMPLEVALUE, TIFFTAG_JPEGTABLES,     TIFFTAG_MATTEING,        TIFFTAG_DATATYPE,
              TIFFTAG_IMAGEDEPTH,      TIFFTAG_TILEDEPTH,      TIFFTAG_ICCPROFILE,      TIFFTAG_LERC_PARAMETERS});
  std::erase_if(tags, [&](const Tag& tag) {
    const char* subject = unportable_subject(tag);
    if (subject != nullptr) lost.insert(subject);
    const bool describes_jpeg = tag.code >= TIFFTAG_JPEGPROC && tag.code <= TIFFTAG_REFERENCEBLACKWHITE &&
                                tag.code != TIFFTAG_YCBCRPOSITIONING;  // Exif requires that.
    return subject != nullptr || describes_jpeg;
  });
}

std::optional<Resolution> resolution_in(const Tags& tags) {
  const double x = number_of(tags, TIFFTAG_XRESOLUTION, 0);
  const double y = number_of(tags, TIFFTAG_YRESOLUTION, 0);
  if (!(x > 0 && y > 0 && std::isfinite(x * y))) return {};
  const double unit = number_of(tags, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  const double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
  return Resolution{x * scale, y * scale, unit != RESUNIT_NONE};
}

std::optional<double> nodata_in(const Tags& tags, Type type) {
  const Tag* tag = find_tag(tags, TIFFTAG_GDAL_NODATA);
  const std::optional<double> value = tag == nullptr ? std::nullopt : number_in(text_of(*tag));
  if (!value || type != Type::f32 || !std::isfinite(*value)) return value;
  // The least float is often printed with so few digits that it lies beyond itself.
  constexpr double most = std::numeric_limits<float>::max();
  return std::abs(*value) > most * (1 - 1e-5) ? std::copysign(most, *value) : static_cast<float>(*value);
}

}  // namespace tamis::io
