#include <dlfcn.h>

#include "gpu_runtime.hpp"

namespace tamis::npp::gpu {

bool exists() {
  int count = 0;
  return succeeded(cudaGetDeviceCount(&count)) && count > 0;
}

bool is_live(Stream stream) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto current_context = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  void* context = nullptr;
  const bool started = current_context != nullptr && current_context(&context) == 0;
  dlclose(driver);
  return started && (context != nullptr || stream != nullptr);
}

void return_to(int device) noexcept {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto state_of = reinterpret_cast<int (*)(int, unsigned*, int*)>(dlsym(driver, "cuDevicePrimaryCtxGetState"));
  const auto set_context = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
  unsigned flags = 0;
  int is_started = 0;
  state_of(device, &flags, &is_started);
  if (is_started != 0) {
    cudaSetDevice(device);
  } else {
    set_context(nullptr);
  }
}

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

bool is_idle(Device device, Stream stream) {
  const DeviceScope scope(device);
  const RelaxedCapture relaxed;
  const cudaError_t state = cudaStreamQuery(stream);
  if (state != cudaErrorNotReady) check(state);
  return state == cudaSuccess;
}

void fetch(void* to, const void* from, std::size_t bytes, Device device, Stream stream) {
  const DeviceScope scope(device);
  const RelaxedCapture relaxed;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}

void clear(View row, Stream stream) {
  const DeviceScope scope(row.device);
  check(cudaMemsetAsync(row.data, 0, row.row_bytes(), stream));
}

NppStreamContext describe(Stream stream) {
  NppStreamContext context{stream};
  if (!exists()) return context;
  check(cudaGetDevice(&context.nCudaDeviceId));
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, context.nCudaDeviceId));
    return value;
  };
  context.nMultiProcessorCount = attribute(cudaDevAttrMultiProcessorCount);
  context.nMaxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  context.nMaxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
  context.nSharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  context.nCudaDevAttrComputeCapabilityMajor = attribute(cudaDevAttrComputeCapabilityMajor);
  context.nCudaDevAttrComputeCapabilityMinor = attribute(cudaDevAttrComputeCapabilityMinor);
  // Some drivers end a capture when asked for its stream's flags.
  context.nStreamFlags = cudaStreamNonBlocking;
  if (!is_capturing(stream)) check(cudaStreamGetFlags(stream, &context.nStreamFlags));
  return context;
}

void* allocate(std::size_t bytes) {
  const RelaxedCapture relaxed;
  void* data = nullptr;
  return succeeded(cudaMalloc(&data, bytes)) ? data : nullptr;
}

bool free(void* data) {
  const RelaxedCapture relaxed;
  const cudaError_t error = cudaFree(data);
  return succeeded(error) || error == cudaErrorCudartUnloading;
}

void fill_now(View view, unsigned char value) {
  const RelaxedCapture relaxed;
  const OwnStream own;
  check(cudaMemset2DAsync(view.data, view.row_stride, value, view.row_bytes(), view.size.height, own.stream));
  check(cudaStreamSynchronize(own.stream));
}

}  // namespace tamis::npp::gpu
