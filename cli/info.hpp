#pragma once

#include "command.hpp"

namespace tamis::cli {

void print_version();

/// Describes the command's files, or if it has none this machine. Whether every file could be read.
bool print_info(const Command& command);

}  // namespace tamis::cli
