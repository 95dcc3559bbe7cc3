#pragma once

#include <stdexcept>

namespace tamis::cli {

/// A mistake in the command itself, as opposed to a file.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tamis::cli
