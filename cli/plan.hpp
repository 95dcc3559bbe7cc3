#pragma once

#include <filesystem>
#include <vector>

#include "command.hpp"

namespace tamis::cli {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
};

struct Plan {
  std::vector<Job> jobs;
  std::filesystem::path folder;  ///< Where the outputs go, if the command named a folder.
};

/// Pairs each input with its output, and refuses a command whose outputs would overwrite each other.
Plan make_plan(const Command& command);

}  // namespace tamis::cli
