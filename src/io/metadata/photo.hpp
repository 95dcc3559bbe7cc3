// Exif, XMP and Photoshop's resources, between the segments of a JPEG or PNG and the tags that TIFF has for them.
#pragma once

#include "io/metadata/annotations.hpp"

namespace tamis::io {

/// Gives a picture that has just been decoded its annotations, and turns it upright.
void annotate_photo(Picture& picture, Format format, Segments segments);

/// Notes in Exif and XMP that the picture has been turned upright from this orientation.
void mark_upright(Tags& tags, int orientation);

/// Corrects the size that Exif gives, and removes Photoshop's thumbnail.
void adjust_photo(Tags& tags, Size size);

/// The segments of a JPEG or PNG that hold `tags`.
Segments photo_segments(Tags tags, const Annotations& source, Format format, Subjects& omissions);

}  // namespace tamis::io
