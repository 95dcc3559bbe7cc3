#include "stacking.hpp"

#include <algorithm>

#include "report.hpp"

namespace tamis::cli {
namespace {

using Dimensions = std::span<const io::Dimension>;

/// The place of the slices among the axes of a stack's pages.
std::size_t find_slices(Dimensions pages, const io::Metadata& metadata) {
  if (pages.empty()) throw Error(ErrorCode::bad_size, "one page is no volume; a volume's slices are a stack's pages");
  const auto z = std::ranges::find(pages, 'Z', &io::Dimension::name);
  if (z != pages.end()) return z - pages.begin();

  std::string problem = "its OME-XML does not describe these pages as stacks of one shape";
  if (pages.size() == 1 && pages.front().name == 'I') {
    if (std::ranges::count(io::subjects(metadata), "OME-XML") == 0) return 0;
  } else {
    std::vector<std::string> sizes;
    for (const io::Dimension& axis : pages) sizes.push_back(axis.name + (": " + std::to_string(axis.size)));
    problem = "it has no Z axis; its pages are " + listed(sizes);
  }
  throw Error(ErrorCode::bad_size, problem + "; if they are the slices of one volume, convert them to .npy first");
}

}  // namespace

Stacking::Stacking(const std::vector<io::Dimension>& axes, const io::Metadata& metadata) {
  const Dimensions pages(axes.begin(), std::ranges::find(axes, 'Y', &io::Dimension::name));
  const std::size_t z = find_slices(pages, metadata);
  depth_ = pages[z].size;
  for (const io::Dimension& faster : pages.subspan(z + 1)) stride_ *= faster.size;
}

std::int64_t Stacking::page_of(const Part& part, std::int64_t index) const {
  const std::int64_t volume = part.first_volume + index / part.cuboid.depth;
  const std::int64_t z = ((part.cuboid.z + index % part.cuboid.depth) % depth_ + depth_) % depth_;
  return (volume / stride_ * depth_ + z) * stride_ + volume % stride_;
}

std::vector<PageRun> Stacking::runs_of(const Part& part) const {
  std::vector<PageRun> runs;
  for (std::int64_t index = 0; index < part.volumes * part.cuboid.depth; ++index) {
    const std::int64_t page = page_of(part, index);
    if (!runs.empty() && runs.back().in_file + runs.back().count == page) {
      ++runs.back().count;
    } else {
      runs.push_back({index, page});
    }
  }
  return runs;
}

}  // namespace tamis::cli
