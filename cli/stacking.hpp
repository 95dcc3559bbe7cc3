// Which of a file's pages are the slices of which volume.
#pragma once

#include <vector>

#include "tamis/io.hpp"
#include "tamis/volume/types.hpp"

namespace tamis::cli {

/// The same voxels of some volumes, which are more than one only if that is all of their slices. As a picture, it has
/// the slices of one volume after those of another, in whatever order the file has them.
struct Part {
  volume::Cuboid cuboid;
  std::int64_t first_volume = 0;
  std::int64_t volumes = 1;
};

/// Pages that follow each other both in a part's picture and in its file.
struct PageRun {
  std::int64_t in_part = 0;
  std::int64_t in_file = 0;
  std::int64_t count = 1;

  template <class Void>
  [[nodiscard]] BasicView<Void> of(const BasicView<Void>& part) const {
    return part.item(in_part).batched(count, part.batch_stride);
  }
};

class Stacking {
 public:
  /// All pages as one volume, which is right for any stack if no step looks from one page to another.
  explicit Stacking(std::int64_t pages = 1) : depth_(pages) {}
  /// A volume for each channel, time point and series. Throws unless the axes have a Z, or are mere pages.
  Stacking(const std::vector<io::Dimension>& axes, const io::Metadata& metadata);

  [[nodiscard]] std::int64_t depth() const { return depth_; }
  /// The file's page for one of a part's.
  [[nodiscard]] std::int64_t page_of(const Part& part, std::int64_t index) const;
  /// A volume repeats beyond its ends.
  [[nodiscard]] std::vector<PageRun> runs_of(const Part& part) const;

 private:
  std::int64_t depth_ = 1;
  std::int64_t stride_ = 1;  ///< The pages from one slice of a volume to the next.
};

}  // namespace tamis::cli
