// Address space that a test reserves and maps for itself, page by page.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "cuda/runtime.hpp"

// The tests start on machines with no driver, so they cannot link to it. Only for names that have no `_v2`.
#define TAMIS_DRIVER_CALL(function, ...) ::tamis::test::call_driver<decltype(function)>(#function, __VA_ARGS__)

namespace tamis::test {

template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const CUresult result = reinterpret_cast<Function*>(dlsym(driver, name))(arguments...);
  if (result != CUDA_SUCCESS) throw std::runtime_error(name + (" reports " + std::to_string(result)));
}

class VirtualMemory {
 public:
  static constexpr std::size_t page = 2 << 20;

  /// Each string is a reservation that is asked for right after the one before. Each `#` in it is a mapped page that
  /// holds `value`, and each `.` an unmapped one.
  VirtualMemory(std::initializer_list<std::string_view> reservations, std::uint8_t value) {
    check(cudaFree(nullptr));  // Makes the context current.
    std::size_t room = 0;
    for (const std::string_view pages : reservations) room += 2 * pages.size() * page;
    CUdeviceptr next = 0;
    TAMIS_DRIVER_CALL(cuMemAddressReserve, &next, room, 0, 0, 0);
    TAMIS_DRIVER_CALL(cuMemAddressFree, next, room);

    for (const std::string_view pages : reservations) {
      CUdeviceptr base = 0;
      TAMIS_DRIVER_CALL(cuMemAddressReserve, &base, pages.size() * page, 0, next, 0);
      is_contiguous_ = is_contiguous_ && (reserved_.empty() || base == next);
      reserved_.emplace_back(base, pages.size() * page);
      next = base + pages.size() * page;
      for (std::size_t index = 0; index < pages.size(); ++index) {
        if (pages[index] == '#') map(base + index * page, value);
      }
    }
    check(cudaDeviceSynchronize());
  }

  ~VirtualMemory() {
    cudaDeviceSynchronize();
    try {
      for (const CUdeviceptr address : mapped_) TAMIS_DRIVER_CALL(cuMemUnmap, address, page);
      for (const auto& [base, bytes] : reserved_) TAMIS_DRIVER_CALL(cuMemAddressFree, base, bytes);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the context has died, and the test has said so.
    }
  }
  VirtualMemory(const VirtualMemory&) = delete;
  VirtualMemory& operator=(const VirtualMemory&) = delete;

  /// The driver need not put a reservation where it is asked to.
  [[nodiscard]] bool is_contiguous() const { return is_contiguous_; }

  [[nodiscard]] std::uint8_t* at_page(std::size_t index) const {
    return reinterpret_cast<std::uint8_t*>(reserved_.front().first + index * page);
  }

 private:
  void map(CUdeviceptr address, std::uint8_t value) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    check(cudaGetDevice(&properties.location.id));
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    TAMIS_DRIVER_CALL(cuMemCreate, &handle, page, &properties, 0);
    TAMIS_DRIVER_CALL(cuMemMap, address, page, 0, handle, 0);
    TAMIS_DRIVER_CALL(cuMemRelease, handle);  // The mapping keeps the memory.
    TAMIS_DRIVER_CALL(cuMemSetAccess, address, page, &access, 1);
    mapped_.push_back(address);
    check(cudaMemset(reinterpret_cast<void*>(address), value, page));
  }

  std::vector<std::pair<CUdeviceptr, std::size_t>> reserved_;
  std::vector<CUdeviceptr> mapped_;
  bool is_contiguous_ = true;
};

}  // namespace tamis::test
