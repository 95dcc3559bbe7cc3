// Everything that the command line says on standard error. Safe from many threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tamis::cli {

/// One line, with the library's `option_names` turned into flags.
void print_error(std::string_view message);

/// With a ? for each control character.
std::string printable(std::string_view text);

std::string listed(const std::vector<std::string>& items);

/// The end of a sentence that refuses to hold so many bytes.
std::string over_limit(double bytes, std::uint64_t max_bytes);

/// Failures and warnings, and on a terminal a bar that stays below them.
class Progress {
 public:
  explicit Progress(std::size_t files);

  /// This share of a file has been done since it was last heard of.
  void advance(double share);
  /// `failure` is empty if the file was written.
  void done(double share, std::string_view failure);
  /// Each warning is printed once, at the end, for all of its files.
  void warn(const std::string& file, const std::string& warning);
  /// Clears the bar and sums up. Whether every file was written.
  bool finish();

 private:
  void draw() const;
  void erase() const;

  std::mutex mutex_;
  std::size_t files_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  double shares_ = 0;
  std::map<std::string, std::vector<std::string>> files_by_warning_;
  bool on_terminal_;
  bool visible_;
};

/// The time in each stage, summed over files.
class Times {
 public:
  template <class Work>
  auto measure(const std::string& stage, Work work) {
    const Clock::time_point start = Clock::now();
    auto result = work();
    add(stage, Clock::now() - start);
    return result;
  }

  void print() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  void add(const std::string& stage, Milliseconds time);

  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
  std::vector<std::pair<std::string, Milliseconds>> stages_;
};

}  // namespace tamis::cli
