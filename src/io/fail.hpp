#pragma once

#include <sstream>

#include "tamis/error.hpp"

namespace tamis::io {

template <class... Parts>
[[noreturn]] void fail_with(ErrorCode code, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(code, message.str());
}

/// Says what is wrong with a file. The public function that was called adds the file's name.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  fail_with(ErrorCode::io, parts...);
}

}  // namespace tamis::io
