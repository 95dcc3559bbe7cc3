// A file that codecs can seek in, whatever lies behind it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "io/stdio_file.hpp"

namespace tamis::io {

inline std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

class InputFile {
 public:
  /// "-" is standard input. What cannot seek is first copied to a temporary file.
  explicit InputFile(const std::filesystem::path& path);
  explicit InputFile(File seekable);

  /// Without its folder.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::FILE* file() const { return file_.get(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t remaining() const;

  /// Up to `count` of the next bytes, which stay unread.
  std::string peek(std::size_t count);
  /// Exactly `count` bytes.
  void read(void* data, std::size_t count);
  /// The same from `offset`, without moving on. Safe from many threads.
  void read_at(std::uint64_t offset, void* data, std::size_t count) const;
  /// Fails unless exactly `count` bytes remain.
  void expect_remaining(std::uint64_t count) const;

 private:
  File file_;
  std::string name_;
  std::uint64_t size_ = 0;
};

}  // namespace tamis::io
