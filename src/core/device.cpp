// `locate` asks the CUDA driver only if the process has loaded it, so CPU calls never start CUDA, and a build without
// CUDA still recognises a device pointer.
#include "tamis/device.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "core/memory.hpp"
#include "tamis/mapped_range.hpp"

namespace tamis {
namespace {

/// `cuPointerGetAttributes`, and the values of `CUpointer_attribute` and `CUmemorytype` that it is used with.
using GetAttributes = int (*)(unsigned count, const int* attributes, void** results, std::uintptr_t address);
constexpr int owning_context = 1, memory_type = 2, is_managed = 8, device_ordinal = 9, range_start = 11,
              range_size = 12, owning_pool = 17, mapping_size = 18, mapping_start = 19;
constexpr unsigned host_memory = 1;

std::mutex loader_mutex;
/// A child would never get the loader's own lock if another thread held that through the fork.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { loader_mutex.lock(); }, [] { loader_mutex.unlock(); }, [] { loader_mutex.unlock(); });

/// Grows whenever a shared library is loaded.
unsigned long long libraries_loaded() {
  const std::scoped_lock lock(loader_mutex);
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

detail::Located locate_at(std::uintptr_t address) {
  return detail::locate_mapping(reinterpret_cast<const void*>(address));
}

/// The part of `located`'s allocation that is mapped in one piece with `address`.
detail::Extent piece_around(std::uintptr_t address, const detail::Located& located) {
  const auto base = reinterpret_cast<std::uintptr_t>(located.allocation.base);
  const detail::Extent whole{base, base + located.allocation.size};
  const auto [begin, end] = located.mapping;
  if (address < begin || address >= end) return whole;
  return {std::max(begin, whole.begin), std::min(end, whole.end)};
}

/// Whether the program mapped this known address itself, in which case it is neither a context's nor a pool's.
bool is_virtual_memory(std::uintptr_t address) {
  void* context = nullptr;
  void* pool = nullptr;
  static constexpr std::array attributes{owning_context, owning_pool};
  std::array results{static_cast<void*>(&context), static_cast<void*>(&pool)};
  return loaded_driver()(attributes.size(), attributes.data(), results.data(), address) == 0 && context == nullptr &&
         pool == nullptr;
}

/// Whether one array may have bytes on both sides of `seam`.
bool goes_on(const detail::Located& below, std::uintptr_t seam, const detail::Located& above) {
  using Kind = Allocation::Kind;
  const Kind kind = below.allocation.kind;
  if (kind != above.allocation.kind) return false;
  if (below.allocation.base == above.allocation.base) return true;
  if (kind != Kind::pinned) return kind == Kind::device && is_virtual_memory(seam - 1) && is_virtual_memory(seam);
  // No attribute tells registered memory from cudaMallocHost's, but that is cut from aligned blocks of 2 MiB.
  const bool in_one_block =
      below.mapping.begin < seam && seam < below.mapping.end && below.mapping.begin == above.mapping.begin;
  return !in_one_block && seam % (2 << 20) != 0;
}

thread_local const KnownMemory* newest_known = nullptr;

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

KnownMemory::KnownMemory() noexcept : outer_(std::exchange(newest_known, this)) {}
KnownMemory::~KnownMemory() { newest_known = outer_; }

MappedRange::MappedRange(const void* address) noexcept {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  if (const KnownMemory* known = newest_known) {
    for (const auto& range : std::span(known->ranges_).first(known->count_)) {
      if (place != range->address_ && (place < range->begin_ || place >= range->end_)) continue;
      *this = *range;
      return;
    }
  }
  const detail::Located located = detail::locate_mapping(address);
  const detail::Extent piece = piece_around(place, located);
  address_ = place;
  allocation_ = located.allocation;
  begin_ = piece.begin;
  end_ = piece.end;
}

bool MappedRange::grow_over(std::uintptr_t begin, std::uintptr_t end) noexcept {
  if (allocation_.kind == Allocation::Kind::unknown) return false;
  if (begin_ <= begin && end <= end_) return true;
  const auto base = reinterpret_cast<std::uintptr_t>(allocation_.base);
  const auto is_inside = [&](std::uintptr_t seam) { return base < seam && seam < base + allocation_.size; };
  while (begin < begin_) {
    const detail::Located below = locate_at(begin_ - 1);
    if (below.allocation.kind == Allocation::Kind::unknown) break;
    if (!is_inside(begin_) && !goes_on(below, begin_, locate_at(begin_))) break;
    const std::uintptr_t further = piece_around(begin_ - 1, below).begin;
    if (further >= begin_) break;
    begin_ = further;
  }
  while (end_ < end) {
    const detail::Located above = locate_at(end_);
    if (above.allocation.kind == Allocation::Kind::unknown) break;
    if (!is_inside(end_) && !goes_on(locate_at(end_ - 1), end_, above)) break;
    const std::uintptr_t further = piece_around(end_, above).end;
    if (further <= end_) break;
    end_ = further;
  }
  return begin_ <= begin && end <= end_;
}

std::string_view version() { return TAMIS_VERSION; }

}  // namespace tamis
