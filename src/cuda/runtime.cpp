#include "cuda/runtime.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "cuda/binary_mma.hpp"
#include "cuda/capture.hpp"
#include "cuda/plain_scratch.hpp"
#include "cuda/pretence.hpp"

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

int attribute_of(const char* function, int device, cudaDeviceAttr which) {
  int value = 0;
  check(function, cudaDeviceGetAttribute(&value, which, device));
  return value;
}

/// Null if there is none to be had.
cudaMemPool_t pool_of(const char* function, int device) {
  return once_for<cudaMemPool_t>(function, device, [&]() -> cudaMemPool_t {
    if (!pretence(function).has_pools || attribute_of(function, device, cudaDevAttrMemoryPoolsSupported) == 0)
      return nullptr;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) {
      cudaGetLastError();
      return nullptr;
    }
    std::uint64_t keep_all = UINT64_MAX;
    check(function, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    return pool;
  });
}

/// The driver's functions for contexts, of which the runtime says nothing. Use them once that has loaded the driver.
struct Contexts {
  static const Contexts& driver() {
    static const Contexts contexts;
    return contexts;
  }

  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  decltype(&cuCtxGetCurrent) get = reinterpret_cast<decltype(get)>(dlsym(library, "cuCtxGetCurrent"));
  decltype(&cuCtxSetCurrent) set = reinterpret_cast<decltype(set)>(dlsym(library, "cuCtxSetCurrent"));
  decltype(&cuDevicePrimaryCtxGetState) state =
      reinterpret_cast<decltype(state)>(dlsym(library, "cuDevicePrimaryCtxGetState"));
};

/// What was current before each `set_device` that is yet to be undone; null for no context. Scopes nest two or three
/// deep. An array, since images are still freed after a thread's destructors have run.
thread_local std::array<CUcontext, 8> contexts_left;
thread_local std::size_t scope_depth = 0;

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

void set_device(const char* function, int device) {
  Contexts::driver().get(&contexts_left.at(scope_depth));
  check(function, cudaSetDevice(device));
  ++scope_depth;
}

void restore_device(int device) noexcept {
  CUcontext context = contexts_left[--scope_depth];
  unsigned flags = 0;
  int is_started = 0;
  if (context == nullptr) Contexts::driver().state(device, &flags, &is_started);
  // A thread that has chosen no GPU is said to be on the first, where cudaSetDevice would start a context.
  if (is_started != 0) {
    cudaSetDevice(device);
  } else {
    Contexts::driver().set(context);
  }
}

bool is_capturing(Stream stream) noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess && status != cudaStreamCaptureStatusNone;
}

// While any thread captures a graph in global mode, waiting, allocating and freeing would fail and ruin that capture,
// whichever stream they are for. Hence `RelaxedCapture`.

void synchronize(const char* function, Stream stream) {
  const RelaxedCapture relaxed;
  check(function, cudaStreamSynchronize(stream));
}

void* allocate(const char* function, std::size_t bytes) {
  const RelaxedCapture relaxed;
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  return unless_full(function, status, data);
}

void* allocate_pooled(const char* function, int device, std::size_t bytes, Stream stream) {
  const RelaxedCapture relaxed;
  if (cudaMemPool_t pool = pool_of(function, device)) {
    void* data = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool, stream);
    if (unless_full(function, status, data) != nullptr) return data;
  }
  return PlainScratch::all().take(function, device, bytes, stream);
}

void free(void* data) noexcept {
  try {
    const DeviceScope scope("Image", Cuda{locate(data).device});  // Or this thread might start a context on GPU 0.
    const RelaxedCapture relaxed;
    cudaFree(data);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): CUDA has shut down, and the memory went with it.
  }
}

void free_pooled(void* data, Stream stream) noexcept {
  const RelaxedCapture relaxed;
  if (!PlainScratch::all().give_back(data, stream)) cudaFreeAsync(data, stream);
}

const Card& card_of(const char* function, int device) {
  return once_for<Card>(function, device, [&] {
    Card card{};
    const Pretence& most = pretence(function);
    card.multiprocessors =
        std::min(attribute_of(function, device, cudaDevAttrMultiProcessorCount), most.multiprocessors);
    card.shared_bytes =
        std::min(attribute_of(function, device, cudaDevAttrMaxSharedMemoryPerBlockOptin), most.shared_bytes);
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

bool has_binary_mma(const Call& call) {
  const int device = call.device().index();
  return once_for<bool>(call.function(), device, [&] {
    const int major = attribute_of(call.function(), device, cudaDevAttrComputeCapabilityMajor);
    return (major == 8 || major == 9) && pretence(call.function()).has_binary_mma;
  });
}

Grid grid_over(const Call& call, std::int64_t count, int threads) {
  const std::int64_t most = std::int64_t{256} * call.card().multiprocessors;
  return {static_cast<unsigned>(std::clamp<std::int64_t>(ceil_div(count, threads), 1, most)),
          static_cast<unsigned>(threads)};
}

Grid grid_over(const Call& call, std::int64_t count, Gate gate) {
  return grid_over(call, gate.rarely_open ? std::min<std::int64_t>(count, 1024 * call.card().multiprocessors) : count);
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
