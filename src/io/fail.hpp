#pragma once

#include <cerrno>
#include <new>
#include <sstream>
#include <system_error>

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

/// After a system call that failed.
[[noreturn]] inline void fail_to(const char* verb) {
  fail("cannot ", verb, ": ", std::generic_category().message(errno));
}

/// Puts a file's name on any error of `action`.
template <class Action>
auto naming(const std::string& name, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), name + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, name + ": out of memory");
  }
}

}  // namespace tamis::io
