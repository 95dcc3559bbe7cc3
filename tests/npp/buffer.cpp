#include "buffer.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "support/guarded_memory.hpp"
#if TAMIS_WITH_CUDA
#include "cuda/runtime.hpp"
#endif

namespace tamis::test {
namespace {

std::shared_ptr<void> flush_against_a_guard(Device device, std::size_t bytes) {
  const auto memory = std::make_shared<GuardedMemory>(device, bytes);
  return {memory, memory->end() - bytes};
}

std::shared_ptr<void> allocate(Place place, std::size_t bytes) {
  if (place == Place::host) return flush_against_a_guard(Host{}, bytes);
#if TAMIS_WITH_CUDA
  void* data = nullptr;
  std::size_t pitch = 0;
  switch (place) {
    case Place::virtual_memory: return flush_against_a_guard(Cuda{}, bytes);
    case Place::pinned: check(cudaMallocHost(&data, bytes)); return {data, cudaFreeHost};
    case Place::pitched: check(cudaMallocPitch(&data, &pitch, 1024, bytes / 1024 + 1)); break;
    case Place::managed: check(cudaMallocManaged(&data, bytes)); break;
    case Place::stream_ordered: check(cudaMallocAsync(&data, bytes, nullptr)); break;
    default: check(cudaMalloc(&data, bytes));
  }
  return {data, cudaFree};
#else
  throw std::logic_error("this build has no CUDA");
#endif
}

class RequireGpu : public testing::Environment {
  void SetUp() override {
    const char* required = std::getenv("TAMIS_REQUIRE_GPU");
    ASSERT_TRUE(required == nullptr || *required != '1' || has_gpu()) << gpus().why_none;
  }
};

[[maybe_unused]] const auto* const require_gpu = testing::AddGlobalTestEnvironment(new RequireGpu);

}  // namespace

std::ostream& operator<<(std::ostream& out, Place place) {
  constexpr const char* names[] = {"host",   "device",         "pitched",       "managed",
                                   "pinned", "stream_ordered", "virtual_memory"};
  return out << names[static_cast<int>(place)];
}

bool has_gpu() {
  static const bool found = !gpus().devices.empty();
  return found;
}

void transfer(void* to, const void* from, std::size_t bytes) {
#if TAMIS_WITH_CUDA
  if (has_gpu()) {
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    return check(cudaDeviceSynchronize());
  }
#endif
  std::memcpy(to, from, bytes);
}

Buffer::Buffer(Place place, std::size_t bytes) : memory_(allocate(place, bytes)), size_(bytes) {}

std::vector<std::byte> Buffer::contents() const {
  std::vector<std::byte> bytes(size_);
  transfer(bytes.data(), data(), size_);
  return bytes;
}

}  // namespace tamis::test
