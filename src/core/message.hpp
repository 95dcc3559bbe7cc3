// Error messages.
#pragma once

#include <sstream>

#include "tamis/error.hpp"
#include "tamis/view.hpp"
#include "tamis/volume/types.hpp"

namespace tamis {

std::ostream& operator<<(std::ostream& out, Type type);
std::ostream& operator<<(std::ostream& out, Size size);
std::ostream& operator<<(std::ostream& out, Point point);
std::ostream& operator<<(std::ostream& out, Rect rect);
std::ostream& operator<<(std::ostream& out, Spacing spacing);
std::ostream& operator<<(std::ostream& out, Device device);

namespace volume {
std::ostream& operator<<(std::ostream& out, Size size);
std::ostream& operator<<(std::ostream& out, Point point);
std::ostream& operator<<(std::ostream& out, Cuboid cuboid);
std::ostream& operator<<(std::ostream& out, Spacing spacing);
}  // namespace volume

namespace detail {

/// Throws an `Error` that reads "function: parts...". They come by value, so that a check that passes need not store
/// them.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(ErrorCode code, const char* function,
                                                   Parts... parts) {  // NOLINT(performance-unnecessary-value-param)
  std::ostringstream message;
  message.precision(12);
  ((message << function << ": ") << ... << parts);
  throw Error(code, message.str());
}

}  // namespace detail
}  // namespace tamis
