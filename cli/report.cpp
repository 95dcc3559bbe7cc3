#include "report.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace tamis::cli {

void print_error(std::string_view message) {
  std::string line(message);
  for (const auto& [option, flag] : {std::pair<std::string_view, const char*>{"`max_bytes`", "--max-bytes"},
                                     {"`page`", "--page"},
                                     {"`raw`", "--raw"},
                                     {"`stored_types`", "--stored-types"},
                                     {"`axes`", "--axes"}}) {
    if (const std::size_t at = line.rfind(option); at != std::string::npos) line.replace(at, option.size(), flag);
  }
  std::fprintf(stderr, "tamis: %s\n", printable(line).c_str());
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, '?');
  return shown;
}

std::string listed(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list.append(list.empty() ? "" : ", ").append(item);
  return list;
}

std::string over_limit(double bytes, std::uint64_t max_bytes) {
  return std::to_string(static_cast<std::uint64_t>(std::min(bytes, 0x1p63))) + " bytes, over the limit of " +
         std::to_string(max_bytes) + " bytes; --max-bytes raises it";
}

Progress::Progress(std::size_t files)
    : files_(files), on_terminal_(isatty(STDERR_FILENO) != 0), visible_(on_terminal_ && files > 1) {
  draw();
}

void Progress::advance(double share) {
  const std::scoped_lock lock(mutex_);
  shares_ += share;
  visible_ = on_terminal_;
  draw();
}

void Progress::done(double share, std::string_view failure) {
  const std::scoped_lock lock(mutex_);
  ++done_;
  shares_ += share;
  if (!failure.empty()) {
    ++failed_;
    erase();
    print_error(failure);
  }
  draw();
}

void Progress::warn(const std::string& file, const std::string& warning) {
  const std::scoped_lock lock(mutex_);
  files_by_warning_[warning].push_back(file == "-" ? "standard output" : file);
}

bool Progress::finish() {
  erase();
  for (const auto& [warning, files] : files_by_warning_) {
    std::string line = "warning: " + std::ranges::min(files);
    if (files.size() > 1) line.append(" and ").append(std::to_string(files.size() - 1)).append(" more");
    print_error(line.append(": ").append(warning));
  }
  if (failed_ > 0 && files_ > 1)
    print_error(std::to_string(failed_) + " of " + std::to_string(files_) + " files failed");
  return failed_ == 0;
}

void Progress::draw() const {
  if (!visible_) return;
  constexpr int width = 30;
  const double share = shares_ / static_cast<double>(files_);
  std::fprintf(stderr, "\r[%-*s] ", width, std::string(std::lround(width * share), '#').c_str());
  files_ > 1 ? std::fprintf(stderr, "%zu/%zu", done_, files_) : std::fprintf(stderr, "%.0f%%", 100 * share);
}

void Progress::erase() const {
  if (visible_) std::fputs("\r\033[K", stderr);
}

void Times::add(const std::string& stage, Milliseconds time) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(stages_, [&](const auto& entry) { return entry.first == stage; });
  if (found == stages_.end()) {
    stages_.emplace_back(stage, time);
  } else {
    found->second += time;
  }
}

void Times::print() const {
  for (const auto& [stage, time] : stages_) std::fprintf(stderr, "%10.2f ms  %s\n", time.count(), stage.c_str());
  std::fprintf(stderr, "%10.2f ms  from start to finish\n", Milliseconds(Clock::now() - start_).count());
}

}  // namespace tamis::cli
