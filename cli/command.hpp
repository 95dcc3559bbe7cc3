#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "step.hpp"

namespace tamis::cli {

enum class Where { automatic, cpu, cuda };

/// A chain of steps and the files to put through it.
struct Command {
  std::vector<Step> steps;
  std::vector<std::string> paths;  ///< The inputs, then the output.
  Where device = Where::automatic;
  int threads = 0;
  int jobs = 0;
  bool time = false;
  bool compare = false;
  io::ReadOptions read;
  io::WriteOptions write;
  std::string extension;  ///< What --format said, with a dot.
};

/// Reads `FILTER [flags] [then FILTER [flags]]... paths`. Gives nothing if it printed a filter's help instead.
std::optional<Command> parse_command(std::span<const std::string> arguments);

void print_help();

}  // namespace tamis::cli
