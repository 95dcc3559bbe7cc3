// The one way from a picture's metadata to a file: all of it is adjusted to the image, and then cut to the format.
#pragma once

#include "io/metadata/annotations.hpp"

namespace tamis::io {

struct Carried {
  Metadata metadata;        ///< The fields that the format has a place for.
  std::vector<Tags> pages;  ///< For TIFF, each page's tags. Those on colours and planes say what the source had.
  Segments segments;        ///< For JPEG and PNG.
  OpenMask open_mask;       ///< For TIFF.
  Subjects omissions;
};

/// For a file named `name` that holds an image with this layout.
Carried carry(Metadata metadata, const RawLayout& layout, Format format, std::string_view name);

}  // namespace tamis::io
