#pragma once

#include "survey.hpp"

namespace tamis::cli {

/// The parts in which an output is made. They are runs of pages; or bands of a page, from top to bottom; or, from tiles
/// to a file that takes less than whole rows, the bands of one column after another.
class Partition {
 public:
  /// Parts fit the writer's `block`. Throws if the least that the chain can take is more than --max-bytes.
  Partition(const Command& command, const Files& files, const Survey& survey, Size block, Device device);

  [[nodiscard]] std::int64_t count() const { return runs() * columns() * bands(); }
  [[nodiscard]] Part operator[](std::int64_t index) const;

 private:
  [[nodiscard]] std::int64_t runs() const { return (whole_.batch + pages_ - 1) / pages_; }
  [[nodiscard]] std::int64_t columns() const { return (whole_.size.width + size_.width - 1) / size_.width; }
  [[nodiscard]] std::int64_t bands() const { return (whole_.size.height + size_.height - 1) / size_.height; }

  io::RawLayout whole_;
  Size size_;
  std::int64_t pages_ = 1;
};

}  // namespace tamis::cli
