#pragma once

#include "evaluate.hpp"
#include "plan.hpp"

namespace tamis::cli {

/// A job's picture or table. It appears whole at `commit`, or not at all.
class Output {
 public:
  /// Starts the file, so that whatever is wrong with it shows before any work. A TIFF is tiled as the input is.
  Output(const Command& command, const Job& job, const Survey& survey, std::optional<Size> input_tile);

  /// Parts start on multiples of this.
  [[nodiscard]] Size block() const { return picture_ ? picture_->block() : Size{1, 1}; }
  /// What the file will lack, or what lies beside it and no longer fits it.
  [[nodiscard]] Warnings warnings() const;

  void write(const Product& product, const Part& part);
  void commit() { picture_ ? picture_->commit() : table_->commit(); }

 private:
  const Job& job_;
  const Survey& survey_;
  bool of_volumes_;
  std::optional<io::Writer> picture_;
  std::optional<io::TextWriter> table_;
};

}  // namespace tamis::cli
