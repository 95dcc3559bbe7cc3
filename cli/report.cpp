#include "report.hpp"

#include <unistd.h>

#include <algorithm>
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
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, '?');
  std::fprintf(stderr, "tamis: %s\n", line.c_str());
}

Progress::Progress(std::size_t files) : files_(files), visible_(files > 1 && isatty(STDERR_FILENO) != 0) { draw(); }

void Progress::done(std::string_view failure) {
  const std::scoped_lock lock(mutex_);
  ++done_;
  if (!failure.empty()) {
    ++failed_;
    erase();
    print_error(failure);
  }
  draw();
}

bool Progress::finish() {
  erase();
  if (failed_ > 0 && files_ > 1)
    print_error(std::to_string(failed_) + " of " + std::to_string(files_) + " files failed");
  return failed_ == 0;
}

void Progress::draw() const {
  constexpr int width = 30;
  if (visible_)
    std::fprintf(stderr, "\r[%-*s] %zu/%zu", width, std::string(width * done_ / files_, '#').c_str(), done_, files_);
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
