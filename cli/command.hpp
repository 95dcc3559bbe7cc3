#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chain.hpp"

namespace tamis::cli {

enum class DeviceChoice { automatic, cpu, cuda };

/// A chain of steps and the files to put through it.
struct Command {
  Chain chain;
  std::vector<std::string> paths;  ///< The inputs, then the output.
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;
  int jobs = 0;
  bool time = false;
  bool compare = false;
  bool volumes = false;  ///< --volume was given. Each step knows whether it works in three dimensions.
  bool ignore_nodata = false;
  std::optional<double> nodata;  ///< In place of what the inputs declare.
  std::optional<double> nodata_out;
  io::ReadOptions read = {.palette = io::Palette::keep_imagej};
  io::WriteOptions write;
  std::string extension;  ///< What --format said, with a dot.
};

/// Reads `FILTER [flags] [then FILTER [flags]]... paths`. Gives nothing if it printed a filter's help instead.
std::optional<Command> parse_command(std::span<const std::string> arguments);

/// The same for the words after `info`, of which the command has only paths and flags on reading.
std::optional<Command> parse_info(std::span<const std::string> arguments);

void print_help();

}  // namespace tamis::cli
