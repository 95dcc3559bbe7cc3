#pragma once

#include "survey.hpp"

namespace tamis::cli {

/// The parts in which an output is made. They are runs of volumes, or of one volume's slices; or bands of those, from
/// top to bottom; or, from tiles to a file that takes less than whole rows, the bands of one column after another.
class Partition {
 public:
  /// Parts fit the writer's `block`. Throws if the least that the chain can take is more than --max-bytes.
  Partition(const Command& command, const Files& files, const Survey& survey, Size block, Device device);

  [[nodiscard]] std::int64_t count() const { return runs() * slabs() * columns() * bands(); }
  [[nodiscard]] Part operator[](std::int64_t index) const;

 private:
  void choose(const Survey& survey, std::int64_t pixels, std::int64_t most_pixels, std::optional<Size> tile);
  /// False if the parts are as small as they can be.
  bool halve(const Survey& survey);
  /// The most bytes that a part, wherever it lies, can take of any one file.
  [[nodiscard]] double bytes_read(const Files& files, const Survey& survey) const;

  [[nodiscard]] std::int64_t runs() const { return (all_volumes_ + volumes_ - 1) / volumes_; }
  [[nodiscard]] std::int64_t slabs() const { return (whole_.depth + size_.depth - 1) / size_.depth; }
  [[nodiscard]] std::int64_t columns() const { return (whole_.width + size_.width - 1) / size_.width; }
  [[nodiscard]] std::int64_t bands() const { return (whole_.height + size_.height - 1) / size_.height; }

  volume::Size whole_;
  std::int64_t all_volumes_;
  Size block_;
  volume::Size size_;
  std::int64_t volumes_ = 1;
};

}  // namespace tamis::cli
