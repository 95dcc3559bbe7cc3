#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "gpu.hpp"
#include "pixels.hpp"
#include "status.hpp"

namespace tamis::npp::gpu {
namespace {

/// Clears the error, which in a static build the program would otherwise find in its own cudaGetLastError.
bool succeeded(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  return error == cudaSuccess;
}

void check(cudaError_t error) {
  if (succeeded(error)) return;
  refuse(error == cudaErrorMemoryAllocation ? NPP_MEMORY_ALLOCATION_ERR : NPP_CUDA_KERNEL_EXECUTION_ERROR,
         "CUDA reports: ", cudaGetErrorString(error));
}

class DeviceScope {
 public:
  explicit DeviceScope(Device device) {
    check(cudaGetDevice(&previous_));
    index_ = device.index() < 0 ? previous_ : device.index();
    if (index_ != previous_) check(cudaSetDevice(index_));
  }
  ~DeviceScope() {
    if (index_ != previous_) cudaSetDevice(previous_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  [[nodiscard]] int index() const { return index_; }

 private:
  int previous_ = 0;
  int index_ = 0;
};

/// The default pool returns its memory at every synchronisation, and its settings are the program's.
cudaMemPool_t pool_of(int device) {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool != nullptr) return pool;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  std::uint64_t keep = UINT64_MAX;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // A capture in progress would forbid these calls.
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaError_t error = cudaMemPoolCreate(&pool, &properties);
  if (error == cudaSuccess) error = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  cudaThreadExchangeStreamCaptureMode(&mode);
  check(error);
  return pool;
}

template <class Pixel>
__global__ void for_each_kernel(Size size, Pixel pixel) {
  const std::int64_t x = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (x >= size.width) return;
  for (std::int64_t y = blockIdx.y; y < size.height; y += gridDim.y) pixel(x, y);
}

}  // namespace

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

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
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
  void* data = nullptr;
  return succeeded(cudaMalloc(&data, bytes)) ? data : nullptr;
}

bool free(void* data) {
  const cudaError_t error = cudaFree(data);
  return succeeded(error) || error == cudaErrorCudartUnloading;
}

void fill_now(View view, unsigned char value) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cudaError_t error = cudaMemset2DAsync(view.data, view.row_stride, value, view.row_bytes(), view.size.height, stream);
  if (error == cudaSuccess) error = cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  check(error);
}

void* allocate_on_stream(std::size_t bytes, Device device, Stream stream) {
  const DeviceScope scope(device);
  void* data = nullptr;
  check(cudaMallocFromPoolAsync(&data, bytes, pool_of(scope.index()), stream));
  return data;
}

void free_on_stream(void* data, Stream stream) noexcept { succeeded(cudaFreeAsync(data, stream)); }

template <class Pixel>
void for_each(Size size, const Pixel& pixel, Device device, Stream stream) {
  constexpr unsigned threads = 256;
  const DeviceScope scope(device);
  cudaLaunchConfig_t launch{};
  launch.gridDim = dim3((size.width + threads - 1) / threads, std::min<std::int64_t>(size.height, 1024));
  launch.blockDim = dim3(threads);
  launch.stream = stream;
  check(cudaLaunchKernelEx(&launch, for_each_kernel<Pixel>, size, pixel));
}

template void for_each(Size, const GatherCells&, Device, Stream);
template void for_each(Size, const ManhattanPair&, Device, Stream);

}  // namespace tamis::npp::gpu
