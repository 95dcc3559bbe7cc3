// The CUDA runtime as the drop-in's .cu files use it.
#pragma once

#include <cuda_runtime.h>

#include "gpu.hpp"
#include "status.hpp"

namespace tamis::npp::gpu {

/// Clears the error, which in a static build the program would otherwise find in its own cudaGetLastError.
inline bool succeeded(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  return error == cudaSuccess;
}

inline void check(cudaError_t error) {
  if (succeeded(error)) return;
  refuse(error == cudaErrorMemoryAllocation ? NPP_MEMORY_ALLOCATION_ERR : NPP_CUDA_KERNEL_EXECUTION_ERROR,
         "CUDA reports: ", cudaGetErrorString(error));
}

/// As cudaSetDevice, but leaves the thread with no context if it would have to start one.
void return_to(int device) noexcept;

class DeviceScope {
 public:
  explicit DeviceScope(Device device) {
    check(cudaGetDevice(&previous_));
    index_ = device.index() < 0 ? previous_ : device.index();
    if (index_ != previous_) check(cudaSetDevice(index_));
  }
  ~DeviceScope() {
    if (index_ != previous_) return_to(previous_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  [[nodiscard]] int index() const { return index_; }

 private:
  int previous_ = 0;
  int index_ = 0;
};

/// While it lives, this thread may make the calls that a capture in progress would forbid.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// A stream that waits for none of the program's.
struct OwnStream {
  OwnStream() { check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }
  ~OwnStream() { cudaStreamDestroy(stream); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;

  cudaStream_t stream = nullptr;
};

}  // namespace tamis::npp::gpu
