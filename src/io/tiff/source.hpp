// A TIFF's samples, once open.cpp has found its pages.
#pragma once

#include "io/input_file.hpp"
#include "io/parts.hpp"
#include "io/tiff/grid.hpp"

namespace tamis::io {

struct TiffPage {
  std::uint64_t directory = 0;  ///< Its offset.
  Grid grid;
  bool compressed = false;
  std::uint64_t shift = 0;  ///< In a stack behind one directory, the bytes from the first page's samples to this one's.
};

/// What becomes of the stored samples.
struct Rendering {
  bool inverted = false;
  bool painted = false;  ///< They are indices, and the image has their colours.
  std::uint32_t max_value = 0;
  double absent = 0;  ///< The samples of a chunk that the file leaves out.
};

std::unique_ptr<Source> read_tiff_pages(std::shared_ptr<const InputFile> file, std::vector<TiffPage> pages,
                                        const RawLayout& layout, Rendering rendering, int threads);

}  // namespace tamis::io
