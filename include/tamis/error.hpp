#pragma once

#include <stdexcept>
#include <string>

#include "tamis/export.hpp"

namespace tamis {

enum class ErrorCode {
  null_pointer,       ///< A view that has pixels has no data.
  bad_size,           ///< A size, channel count, batch count or region is out of range, or two of them disagree.
  bad_stride,         ///< A stride is too short, or a stride or pointer is not a multiple of the sample size.
  bad_type,           ///< A sample type is not allowed here.
  bad_window,         ///< A window, kernel or mask is empty or too large, or its anchor is out of range.
  bad_value,          ///< Any other option is out of range.
  wrong_device,       ///< Memory is not where its view says, or the images are on different devices.
  out_of_bounds,      ///< A view does not fit its allocation.
  scratch_too_small,  ///< The caller's scratch buffer is smaller than the call needs.
  out_of_memory,
  no_gpu,  ///< The build has no CUDA, or the machine no usable GPU.
  cuda,    ///< The CUDA runtime reported an error.
  io,      ///< A file cannot be read or written.
};

/// The one exception type. `what()` gives the function, the argument, its value and what is allowed.
class TAMIS_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace tamis
