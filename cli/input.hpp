#pragma once

#include <mutex>

#include "command.hpp"
#include "stacking.hpp"
#include "tamis/io_parts.hpp"

namespace tamis::cli {

/// A file that parts are read from. Safe from many threads.
class Input {
 public:
  /// One of the command's inputs.
  static Input open(const std::filesystem::path& path, const Command& command);
  /// A file that a flag names. --raw applies only if its name says no other format, and --page if it has several.
  static Input open_other(const std::filesystem::path& path, const Command& command);

  [[nodiscard]] const io::RawLayout& layout() const { return layout_; }
  [[nodiscard]] const io::Metadata& metadata() const { return metadata_; }
  [[nodiscard]] std::optional<Size> tile() const { return tile_; }
  /// The picture, with no pages.
  [[nodiscard]] Picture blank() const;

  /// The image repeats beyond its edges, and one page serves for any.
  [[nodiscard]] Picture read(Part part, const Stacking& stacking);
  /// Frees what the reader holds. Nothing more can be read.
  void close() { reader_.reset(); }

 private:
  Input(io::Reader reader, std::optional<std::int64_t> page, std::uint64_t most_held);
  void override_nodata(const Command& command);

  std::optional<io::Reader> reader_;
  io::RawLayout layout_;
  io::Metadata metadata_;
  io::Format format_;
  std::optional<Size> tile_;
  std::int64_t first_page_;
  Image held_;  ///< All of it, if it is small and wanted often.
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
};

}  // namespace tamis::cli
