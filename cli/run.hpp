#pragma once

#include "command.hpp"

namespace tamis::cli {

/// Puts every file through the chain, reporting those that fail. Whether all were written.
bool run(const Command& command);

}  // namespace tamis::cli
