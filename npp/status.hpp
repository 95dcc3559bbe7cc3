// How a call fails: an exception inside, and at the C boundary a status and a message.
#pragma once

#include <npp.h>

#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "nvidia.hpp"

namespace tamis::npp {

struct Refusal : std::runtime_error {
  Refusal(NppStatus status, const std::string& message) : std::runtime_error(message), status(status) {}
  NppStatus status;  ///< As the caller numbers it.
};

inline std::ostream& operator<<(std::ostream& out, NppiSize size) { return out << size.width << 'x' << size.height; }
inline std::ostream& operator<<(std::ostream& out, NppiPoint at) { return out << '(' << at.x << ", " << at.y << ')'; }

template <class... Parts>
[[noreturn]] void refuse(NppStatus status, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Refusal(as_the_caller_numbers(status), message.str());
}

/// Ends the call with the status of one of NVIDIA's functions, unless that is success.
inline void pass_on(NppStatus status) {
  if (status != NPP_SUCCESS)
    throw Refusal(status, "NVIDIA's NPP, which serves this, answers " + std::to_string(status));
}

/// Makes this the thread's last message, and writes it to stderr if it is new.
void report(const char* function, std::string_view message) noexcept;

/// Reports the exception being handled, and gives its status.
NppStatus report_exception(const char* function) noexcept;

/// Names the call on stderr if TAMIS_NPP_LOG is 2.
void trace(const char* function) noexcept;

/// Whether TAMIS_NPP_STRICT turns warnings into errors.
bool is_strict();

}  // namespace tamis::npp
