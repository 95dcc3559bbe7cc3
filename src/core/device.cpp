// `locate` asks the CUDA driver only if the process has loaded it, so CPU calls never start CUDA, and a build without
// CUDA still recognises a device pointer.
#include "tamis/device.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "core/memory.hpp"

namespace tamis {
namespace {

/// `cuPointerGetAttributes`, and the values of `CUpointer_attribute` and `CUmemorytype` that it is used with.
using GetAttributes = int (*)(unsigned count, const int* attributes, void** results, std::uintptr_t address);
constexpr int memory_type = 2, is_managed = 8, device_ordinal = 9, range_start = 11, range_size = 12, mapping_size = 18,
              mapping_start = 19;
constexpr unsigned host_memory = 1;

/// Grows whenever a shared library is loaded.
unsigned long long libraries_loaded() {
  unsigned long long count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<unsigned long long*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

GetAttributes loaded_driver() {
  static std::atomic<GetAttributes> function;
  static std::atomic<unsigned long long> absent_at;
  if (const GetAttributes found = function.load()) return found;
  const unsigned long long count = libraries_loaded();
  if (count == absent_at.load()) return nullptr;  // Searching again would cost file system calls.
  if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    function = reinterpret_cast<GetAttributes>(dlsym(driver, "cuPointerGetAttributes"));
  } else {
    absent_at = count;
  }
  return function.load();
}

}  // namespace

detail::Located detail::locate_mapping(const void* address) noexcept {
  const GetAttributes get_attributes = loaded_driver();
  if (get_attributes == nullptr) return {};
  unsigned type = 0;
  unsigned managed = 0;
  int device = -1;
  const void* base = nullptr;
  std::size_t size = 0;
  std::uintptr_t mapped_from = 0;
  std::size_t mapped_bytes = 0;
  static constexpr std::array attributes{memory_type, is_managed,    device_ordinal, range_start,
                                         range_size,  mapping_start, mapping_size};
  std::array<void*, attributes.size()> results{&type, &managed,     &device,      static_cast<void*>(&base),
                                               &size, &mapped_from, &mapped_bytes};
  const int status =
      get_attributes(attributes.size(), attributes.data(), results.data(), reinterpret_cast<std::uintptr_t>(address));
  if (status != 0 || type == 0) return {};
  using Kind = Allocation::Kind;
  const Kind kind = managed != 0 ? Kind::managed : type == host_memory ? Kind::pinned : Kind::device;
  return {{kind, device, base, size}, {mapped_from, mapped_from + mapped_bytes}};
}

Allocation locate(const void* address) noexcept { return detail::locate_mapping(address).allocation; }

std::string_view version() { return TAMIS_VERSION; }

}  // namespace tamis
