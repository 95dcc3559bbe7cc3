// An output that appears whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "io/stdio_file.hpp"

namespace tamis::io {

/// Writes all `count` bytes at `offset`, past the file's buffer. Safe from many threads.
void write_at(std::FILE* file, std::uint64_t offset, const void* data, std::size_t count);

/// A temporary file that replaces `target` on `commit`, and otherwise leaves no trace.
class OutputFile {
 public:
  /// "-" is standard output. That, any other open descriptor, a pipe or a device is sent the finished file.
  explicit OutputFile(const std::filesystem::path& target);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] std::FILE* file() const { return file_.get(); }
  void write(const void* data, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Starts sending what has been written to the disk, so that `commit` has little to wait for.
  void start_saving() const;
  /// A file with no name, on the same disk if it can be.
  [[nodiscard]] File scratch() const;
  void commit();

 private:
  void open_beside_target();
  void inherit_from_target() const;
  void rename_onto_target();

  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< Empty while the file has no name.
  bool streamed_ = false;
  File descriptor_;  ///< A copy of the open descriptor that the target names, if it names one.
  File file_;
};

}  // namespace tamis::io
