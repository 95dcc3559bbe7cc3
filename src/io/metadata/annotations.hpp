// What a file said beside its pixels. It is kept in TIFF's tags whatever the format, and never changes once read.
#pragma once

#include <set>

#include "io/metadata/tags.hpp"
#include "io/parts.hpp"

namespace tamis::io {

/// Kinds of metadata, in words for people.
using Subjects = std::set<std::string>;

constexpr const char* mask_subject = "the validity mask";

/// A PNG's chunk, or what follows a JPEG's marker, whose name is that one byte.
struct Segment {
  std::string name;
  std::string bytes;
};

using Segments = std::vector<Segment>;

/// Opens the bits that say which pixels are valid. It is empty if there are none.
using OpenMask = std::function<std::unique_ptr<Source>()>;

struct Annotations {
  Format format = Format::tiff;
  std::string file_name;
  RawLayout layout;  ///< Of the picture that was read, but with all of the file's pages.
  TagFormat tag_format;
  std::vector<Tags> pages;  ///< The tags of each page, without those that say how its samples are stored.
  Segments segments;        ///< What only the file's own format has a place for.
  Subjects lost;            ///< What no output can have, such as overviews of the old pixels.
  OpenMask open_mask;
};

/// The kind of metadata that a TIFF's tag belongs to. It is empty for one that nobody would miss, or that a field of
/// `Metadata` speaks for.
std::string subject_of(const Tag& tag);

/// Removes the tags that say how samples are stored, and those that would be wrong in any other file.
void keep_portable(Tags& tags, Subjects& lost);

std::optional<Resolution> resolution_in(const Tags& tags);
std::optional<double> nodata_in(const Tags& tags, Type type);

}  // namespace tamis::io
