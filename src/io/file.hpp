// Files that codecs can seek in, whatever lies behind them, and outputs that appear whole or not at all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tamis::io {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

class InputFile {
 public:
  /// "-" is standard input. What cannot seek is first copied to a temporary file.
  explicit InputFile(const std::filesystem::path& path);
  explicit InputFile(File seekable);

  [[nodiscard]] std::FILE* file() const { return file_.get(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t remaining() const;

  /// Up to `count` of the next bytes, which stay unread.
  std::string peek(std::size_t count);
  /// Exactly `count` bytes.
  void read(void* data, std::size_t count);
  /// Fails unless exactly `count` bytes remain.
  void expect_remaining(std::uint64_t count) const;

 private:
  File file_;
  std::uint64_t size_ = 0;
};

/// A temporary file that replaces `target` on `commit`, and otherwise leaves no trace.
class OutputFile {
 public:
  /// "-" is standard output. That, a pipe or a device is sent the finished file.
  explicit OutputFile(const std::filesystem::path& target);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] std::FILE* file() const { return file_.get(); }
  void write(const void* data, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Fails with the system's reason if an earlier write to `file()` did.
  void check() const;
  void commit();

 private:
  void open_beside_target();
  void rename_onto_target();

  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< Empty while the file has no name.
  bool streamed_ = false;
  File file_;
};

}  // namespace tamis::io
