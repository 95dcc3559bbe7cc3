// Exif, XMP and Photoshop's resources, between the segments of a JPEG or PNG and the tags that TIFF has for them.
#pragma once

#include "io/metadata/dialects.hpp"

namespace tamis::io {

/// Gives a picture that has just been decoded its annotations, and turns it upright.
void annotate_photo(Picture& picture, Format format, Segments segments, Subjects lost);

inline std::string chunk_subject(const std::string& name) { return "PNG's " + name + " chunk"; }

/// Notes in Exif and XMP that the picture has been turned upright from this orientation.
void mark_upright(Tags& tags, int orientation);

/// Corrects the size that Exif and XMP give, and removes XMP's and Photoshop's thumbnails.
void adjust_photo(Tags& tags, Size size);

/// Removes a camera's own notes, unless they would still be right at another place in a file.
void drop_immovable_notes(Tags& tags, Subjects& omissions);

/// The segments of a JPEG or PNG that hold `tags`.
Segments photo_segments(Tags tags, const Annotations& source, const Change& change, Format format, Subjects& omissions);

}  // namespace tamis::io
