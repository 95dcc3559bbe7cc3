// Scratch for calls that have no buffer, or too small a one.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string_view>

#include "gpu_runtime.hpp"

namespace tamis::npp::gpu {
namespace {

bool has_pools(int device) {
  const char* pretence = std::getenv("TAMIS_PRETEND");
  int supported = 0;
  check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device));
  return supported != 0 && (pretence == nullptr || std::string_view(pretence) != "no-pools");
}

/// Null if there is none to be had. The default pool returns its memory at every synchronisation, and its settings are
/// the program's.
cudaMemPool_t pool_of(int device) {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  const std::scoped_lock lock(mutex);
  if (const auto known = pools.find(device); known != pools.end()) return known->second;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  if (!has_pools(device) || !succeeded(cudaMemPoolCreate(&pool, &properties))) return pools[device] = nullptr;
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  return pools[device] = pool;
}

/// From the pool, or else from cudaMalloc: a GPU may have no pools, and `ulimit -v` may leave no room for one.
class Heap {
 public:
  static Heap& all() {
    static auto& heap = *new Heap;  // Other threads may still be filtering during exit.
    return heap;
  }

  void* take(std::size_t bytes, int device, Stream stream) {
    void* data = nullptr;
    cudaMemPool_t pool = pool_of(device);
    if (pool != nullptr && succeeded(cudaMallocFromPoolAsync(&data, bytes, pool, stream))) return data;
    check(cudaMalloc(&data, bytes));
    const std::scoped_lock lock(mutex_);
    unpooled_.insert(data);
    return data;
  }

  /// Waits for the stream if the memory is not the pool's.
  bool give_back(void* data, Stream stream) {
    if (!forget(data)) return succeeded(cudaFreeAsync(data, stream));
    succeeded(cudaStreamSynchronize(stream));
    return succeeded(cudaFree(data));
  }

 private:
  bool forget(void* data) {
    const std::scoped_lock lock(mutex_);
    return unpooled_.erase(data) != 0;
  }

  std::mutex mutex_;
  std::set<void*> unpooled_;
};

/// Memory that lives as long as a graph and its copies. A graph with allocation nodes of its own could not be cloned,
/// nested or instantiated twice.
class GraphMemory {
 public:
  static GraphMemory& all() {
    static auto& memory = *new GraphMemory;  // Graphs may be destroyed during exit.
    return memory;
  }

  /// Later work that the same capture takes from the same stream uses it again.
  void* take(std::size_t bytes, int device, Stream stream) {
    cudaStreamCaptureStatus status{};
    unsigned long long capture = 0;
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(stream, &status, &capture, &graph));
    if (status != cudaStreamCaptureStatusActive) check(cudaErrorStreamCaptureInvalidated);

    const std::scoped_lock lock(mutex_);
    const auto spare = std::ranges::find_if(blocks_, [&](const Block& block) {
      return !block.is_taken && block.capture == capture && block.stream == stream && block.bytes >= bytes;
    });
    Block& block = spare != blocks_.end() ? *spare : add_block(bytes, device, graph);
    block.capture = capture;
    block.stream = stream;
    block.is_taken = true;
    return block.data;
  }

  /// False if `data` is not from here.
  bool give_back(void* data) {
    const std::scoped_lock lock(mutex_);
    const auto block = std::ranges::find(blocks_, data, &Block::data);
    if (block != blocks_.end()) block->is_taken = false;
    return block != blocks_.end();
  }

 private:
  struct Block {
    Block(void* data, std::size_t bytes, int device) : data(data), bytes(bytes), device(device) {}

    void* data;
    std::size_t bytes;
    int device;
    unsigned long long capture = 0;
    Stream stream = nullptr;
    bool is_taken = false;
    std::atomic<bool> has_graph = false;
  };

  /// CUDA says when a graph has gone, but allows no calls then. So its memory returns to the pool here.
  Block& add_block(std::size_t bytes, int device, cudaGraph_t graph) {
    const OwnStream own;
    blocks_.remove_if([&](const Block& block) {
      return !block.has_graph && block.device == device && Heap::all().give_back(block.data, own.stream);
    });
    Block& block = blocks_.emplace_back(Heap::all().take(bytes, device, own.stream), bytes, device);
    check(cudaStreamSynchronize(own.stream));

    const auto on_destruction = [](void* orphan) { static_cast<Block*>(orphan)->has_graph = false; };
    cudaUserObject_t owner = nullptr;
    check(cudaUserObjectCreate(&owner, &block, on_destruction, 1, cudaUserObjectNoDestructorSync));
    block.has_graph = true;
    check(cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove));
    return block;
  }

  std::mutex mutex_;
  std::list<Block> blocks_;
};

}  // namespace

void* allocate_on_stream(std::size_t bytes, Device device, Stream stream) {
  const DeviceScope scope(device);
  const RelaxedCapture relaxed;
  if (stream != nullptr && is_capturing(stream)) return GraphMemory::all().take(bytes, scope.index(), stream);
  return Heap::all().take(bytes, scope.index(), stream);
}

void free_on_stream(void* data, Stream stream) noexcept {
  const RelaxedCapture relaxed;
  if (!GraphMemory::all().give_back(data)) Heap::all().give_back(data, stream);
}

}  // namespace tamis::npp::gpu
