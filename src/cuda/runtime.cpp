#include "cuda/runtime.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "cuda/capture.hpp"

namespace tamis {
namespace detail::gpu {
namespace {

/// One `Value` for each GPU, made on first use.
template <class Value, class Make>
const Value& once_for(const char* function, int device, Make make) {
  struct Slot {
    std::mutex mutex;
    Value value{};
    std::atomic<bool> made;
  };
  static std::vector<Slot> slots = [&] {
    int count = 0;
    check(function, cudaGetDeviceCount(&count));
    return std::vector<Slot>(count);
  }();
  Slot& slot = slots.at(device);
  if (slot.made) return slot.value;
  const std::lock_guard lock(slot.mutex);
  if (!slot.made) {
    const RelaxedCapture relaxed;
    slot.value = make();
    slot.made = true;
  }
  return slot.value;
}

cudaMemPool_t pool_of(const char* function, int device) {
  return once_for<cudaMemPool_t>(function, device, [&] {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    check(function, cudaMemPoolCreate(&pool, &properties));
    std::uint64_t keep_all = UINT64_MAX;
    check(function, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    return pool;
  });
}

/// Why there is no GPU to use, or null if `status` does not say that.
const char* why_no_gpu(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver: return "there is no NVIDIA driver, or it is too old for this build's CUDA";
    case cudaErrorNoDevice: return "the NVIDIA driver finds no GPU";
    case cudaErrorInvalidDevice: return "there is no GPU with that index";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return "this build has no code for the GPU; set CMAKE_CUDA_ARCHITECTURES";
    case cudaErrorInitializationError: return "CUDA cannot start in this process (forked after its parent used it?)";
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch: return cudaGetErrorString(status);
    default: return nullptr;
  }
}

void* unless_full(const char* function, cudaError_t status, void* data) {
  if (status != cudaErrorMemoryAllocation) check(function, status);
  if (status == cudaSuccess) return data;
  cudaGetLastError();
  return nullptr;
}

/// Straight to the driver, which saves a seventh of a microsecond. On false nothing was launched, perhaps only because
/// this thread has no context yet.
bool launch_directly(const cudaLaunchConfig_t& wanted, const void* kernel, void** arguments) {
  static const auto launch_kernel = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuLaunchKernelEx", &function, 12000, cudaEnableLegacyStream, nullptr);
#endif
    return reinterpret_cast<decltype(&cuLaunchKernelEx)>(function);
  }();
  struct Known {
    const void* kernel;
    cudaKernel_t handle;
  };
  thread_local std::array<Known, 61> recent{};
  Known& known = recent[reinterpret_cast<std::uintptr_t>(kernel) % recent.size()];
  if (launch_kernel == nullptr) return false;
  if (known.kernel != kernel) {
    cudaKernel_t handle = nullptr;
    if (cudaGetKernel(&handle, kernel) != cudaSuccess) {
      cudaGetLastError();
      return false;
    }
    known = {kernel, handle};
  }
  CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early.value.programmaticStreamSerializationAllowed = 1;
  const auto [across, down, deep] = wanted.gridDim;
  const auto [x, y, z] = wanted.blockDim;
  const CUlaunchConfig config{
      across,        down,   deep,           x, y, z, static_cast<unsigned>(wanted.dynamicSmemBytes),
      wanted.stream, &early, wanted.numAttrs};
  return launch_kernel(&config, reinterpret_cast<CUfunction>(known.handle), arguments, nullptr) == CUDA_SUCCESS;
}

}  // namespace

void check(const char* function, cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // It is reported here, so it must not surface again in the caller's own checks.
  if (const char* why = why_no_gpu(status)) refuse(ErrorCode::no_gpu, function, why);
  refuse(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::cuda, function, "CUDA reports ",
         cudaGetErrorName(status), ": ", cudaGetErrorString(status));
}

int current_device(const char* function) {
  int device = 0;
  check(function, cudaGetDevice(&device));
  return device;
}

void set_device(const char* function, int device) { check(function, cudaSetDevice(device)); }
void restore_device(int device) noexcept { cudaSetDevice(device); }

bool is_capturing(Stream stream) noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess && status != cudaStreamCaptureStatusNone;
}

void synchronize(const char* function, Stream stream) { check(function, cudaStreamSynchronize(stream)); }

void* allocate(const char* function, std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  return unless_full(function, status, data);
}

void* allocate_pooled(const char* function, int device, std::size_t bytes, Stream stream) {
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_of(function, device), stream);
  return unless_full(function, status, data);
}

void free(void* data) noexcept { cudaFree(data); }
void free_pooled(void* data, Stream stream) noexcept { cudaFreeAsync(data, stream); }

const Card& card_of(const char* function, int device) {
  return once_for<Card>(function, device, [&] {
    Card card{};
    check(function, cudaDeviceGetAttribute(&card.multiprocessors, cudaDevAttrMultiProcessorCount, device));
    check(function, cudaDeviceGetAttribute(&card.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    cudaFuncAttributes probe{};
    check(function, cudaFuncGetAttributes(&probe, probe_kernel()));
    card.architecture = probe.ptxVersion;
    int count = 0;
    check(function, cudaGetDeviceCount(&count));
    card.is_alone = count == 1;
    int driver = 0;
    check(function, cudaDriverGetVersion(&driver));
    card.starts_early = card.architecture >= 90 && driver >= 12030;  // Older ones cannot capture it in a graph.
    return card;
  });
}

Grid grid_over(const Call& call, std::int64_t count, int threads) {
  const std::int64_t most = std::int64_t{256} * call.card().multiprocessors;
  return {static_cast<unsigned>(std::clamp<std::int64_t>(ceil_div(count, threads), 1, most)),
          static_cast<unsigned>(threads)};
}

void launch_untyped(const Call& call, const void* kernel, const Grid& grid, void** arguments) {
  if (call.is_query()) return;
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid.blocks,
                                  grid.threads,
                                  static_cast<std::size_t>(grid.shared_bytes),
                                  call.execution().stream,
                                  &early,
                                  grid.waits_itself && call.card().starts_early ? 1U : 0U};
  if (grid.shared_bytes > 48 << 10) {
    // Always the card's limit, so that threads which launch the same kernel do not undo each other's setting.
    check(call.function(),
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, call.card().shared_bytes));
  } else if (config.stream == nullptr || call.card().is_alone) {
    // The driver would follow another GPU's stream to that GPU, where the runtime refuses it.
    if (launch_directly(config, kernel, arguments)) return;
  }
  check(call.function(), cudaLaunchKernelExC(&config, kernel, arguments));
}

}  // namespace detail::gpu

GpuList gpus() {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  cudaFuncAttributes probe{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&probe, detail::gpu::probe_kernel());
  GpuList list;
  for (int device = 0; status == cudaSuccess && device < count; ++device) {
    cudaDeviceProp card{};
    status = cudaGetDeviceProperties(&card, device);
    list.devices.push_back({card.name, 10 * card.major + card.minor, card.totalGlobalMem});
  }
  if (status == cudaSuccess) return list;
  cudaGetLastError();
  const char* why = detail::gpu::why_no_gpu(status);
  return {{}, why != nullptr ? why : cudaGetErrorString(status)};
}

}  // namespace tamis
