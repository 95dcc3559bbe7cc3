#include "status.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "tamis/error.hpp"

namespace tamis::npp {
namespace {

thread_local std::array<char, 512> last_message{};

int setting(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? static_cast<int>(std::strtol(value, nullptr, 10)) : otherwise;
}

int log_level() {
  static const int level = setting("TAMIS_NPP_LOG", 1);
  return level;
}

/// Past a thousand messages nothing is new, so that a program in a bad loop fills neither its log nor memory.
bool is_new(std::string_view message) noexcept try {
  static std::mutex mutex;
  static auto& seen = *new std::set<std::string, std::less<>>;  // Calls may come during exit.
  const std::scoped_lock lock(mutex);
  return seen.size() < 1000 && !seen.contains(message) && seen.emplace(message).second;
} catch (const std::bad_alloc&) {
  return true;
}

NppStatus status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::null_pointer: return NPP_NULL_POINTER_ERROR;
    case ErrorCode::bad_size:
    case ErrorCode::out_of_bounds: return NPP_SIZE_ERROR;
    case ErrorCode::bad_stride: return NPP_STEP_ERROR;
    case ErrorCode::bad_window: return NPP_MASK_SIZE_ERROR;
    case ErrorCode::wrong_device: return NPP_INVALID_DEVICE_POINTER_ERROR;
    case ErrorCode::out_of_memory: return NPP_MEMORY_ALLOCATION_ERR;
    case ErrorCode::no_gpu:
    case ErrorCode::cuda: return NPP_CUDA_KERNEL_EXECUTION_ERROR;
    default: return NPP_BAD_ARGUMENT_ERROR;
  }
}

}  // namespace

void report(const char* function, std::string_view message) noexcept {
  std::snprintf(last_message.data(), last_message.size(), "%s: %.*s", function, static_cast<int>(message.size()),
                message.data());
  if (log_level() > 0 && is_new(last_message.data())) std::fprintf(stderr, "tamis-npp: %s\n", last_message.data());
}

NppStatus report_exception(const char* function) noexcept {
  const auto reported = [&](const std::exception& error, NppStatus status) {
    report(function, error.what());
    return status;
  };
  try {
    throw;
  } catch (const Refusal& refusal) {
    return reported(refusal, refusal.status);
  } catch (const Error& error) {
    return reported(error, as_the_caller_numbers(status_of(error.code())));
  } catch (const std::bad_alloc& error) {
    return reported(error, NPP_MEMORY_ALLOCATION_ERR);
  } catch (const std::exception& error) {
    return reported(error, NPP_ERROR);
  }
}

void trace(const char* function) noexcept {
  if (log_level() >= 2) std::fprintf(stderr, "tamis-npp: serving %s\n", function);
}

bool is_strict() { return setting("TAMIS_NPP_STRICT", 0) != 0; }

}  // namespace tamis::npp

const char* tamisNppLastMessage() { return tamis::npp::last_message.data(); }
