#include "support/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#if TAMIS_WITH_CUDA
#include <cuda.h>

#include "cuda/runtime.hpp"
#endif

namespace tamis::test {
namespace {

std::size_t whole_pages(std::size_t bytes, std::size_t page) { return (bytes / page + 1) * page; }

}  // namespace

GuardedMemory::GuardedMemory(Device device, std::size_t at_least) : device_(device) {
  device.is_cuda() ? map_cuda(at_least) : map_host(at_least);
}

void GuardedMemory::map_host(std::size_t at_least) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  size_ = whole_pages(at_least, page);
  void* base = mmap(nullptr, size_ + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) throw std::runtime_error("mmap failed");
  begin_ = static_cast<std::byte*>(base) + page;
  if (mprotect(begin_, size_, PROT_READ | PROT_WRITE) != 0) throw std::runtime_error("mprotect failed");
  release_ = [this, base, page] { munmap(base, size_ + 2 * page); };
}

#if TAMIS_WITH_CUDA

namespace {

template <class Function>
Function* entry_point(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr));
#else
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr));
#endif
  if (address == nullptr) throw std::runtime_error(std::string("the driver has no ") + name);
  return reinterpret_cast<Function*>(address);
}

void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw std::runtime_error("CUDA driver error " + std::to_string(result));
}

}  // namespace

// The tests start on machines with no driver, so they cannot link to it.
#define TAMIS_DRIVER(function) entry_point<decltype(function)>(#function)

void GuardedMemory::map_cuda(std::size_t at_least) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  check(cudaFree(nullptr));  // Makes the context current.
  check(cudaGetDevice(&properties.location.id));
  std::size_t page = 0;
  check(TAMIS_DRIVER(cuMemGetAllocationGranularity)(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  size_ = whole_pages(at_least, page);

  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle handle = 0;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check(TAMIS_DRIVER(cuMemAddressReserve)(&base, size_ + 2 * page, 0, 0, 0));
  check(TAMIS_DRIVER(cuMemCreate)(&handle, size_, &properties, 0));
  check(TAMIS_DRIVER(cuMemMap)(base + page, size_, 0, handle, 0));
  check(TAMIS_DRIVER(cuMemRelease)(handle));  // The mapping keeps the memory.
  check(TAMIS_DRIVER(cuMemSetAccess)(base + page, size_, &access, 1));
  begin_ = reinterpret_cast<std::byte*>(base + page);
  release_ = [this, base, page, unmap = TAMIS_DRIVER(cuMemUnmap), unreserve = TAMIS_DRIVER(cuMemAddressFree)] {
    cudaDeviceSynchronize();
    unmap(base + page, size_);
    unreserve(base, size_ + 2 * page);
  };
}

#else

void GuardedMemory::map_cuda(std::size_t /*at_least*/) { throw std::logic_error("this build has no CUDA"); }

#endif

void GuardedMemory::copy(void* to, const void* from, std::size_t bytes) const {
  if (!device_.is_cuda()) {
    std::memcpy(to, from, bytes);
    return;
  }
#if TAMIS_WITH_CUDA
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
#endif
}

}  // namespace tamis::test
