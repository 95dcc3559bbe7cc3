// How far the memory around an address goes on, where its allocation does not tell.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tamis/device.hpp"

namespace tamis {

/// Addresses around a pointer that are known to be mapped.
///
/// A reservation of virtual memory may have holes, and one array may go on into the next reservation, or from one
/// registered range of host memory into the next. What `cudaMalloc` and its like return ends where it ends.
class TAMIS_API MappedRange {
 public:
  MappedRange() = default;

  /// Costs what `locate` does. The range is empty if the address is unknown.
  explicit MappedRange(const void* address) noexcept;

  /// The allocation of that address.
  [[nodiscard]] const Allocation& allocation() const { return allocation_; }
  [[nodiscard]] std::uintptr_t begin() const { return begin_; }
  [[nodiscard]] std::uintptr_t end() const { return end_; }

  /// Grows until it holds [begin, end), and says whether the memory goes that far. It asks the driver only about
  /// mappings that it does not yet hold.
  bool grow_over(std::uintptr_t begin, std::uintptr_t end) noexcept;

 private:
  Allocation allocation_;
  std::uintptr_t address_ = 0;
  std::uintptr_t begin_ = 0;
  std::uintptr_t end_ = 0;
};

/// Spares the driver a second question about the same memory, as when a wrapper checks a pointer and then calls a
/// filter. While it is the newest on its thread, a `MappedRange` made there is copied from one that was added, if that
/// holds the address or was made from it. It belongs on the stack.
class TAMIS_API KnownMemory {
 public:
  KnownMemory() noexcept;
  ~KnownMemory();
  KnownMemory(const KnownMemory&) = delete;
  KnownMemory& operator=(const KnownMemory&) = delete;

  /// It must not have grown, and its memory must outlast this object. Only the first few ranges are kept.
  void add(const MappedRange& range) noexcept {
    if (count_ < ranges_.size()) ranges_[count_++].emplace(range);
  }

 private:
  friend class MappedRange;

  std::array<std::optional<MappedRange>, 6> ranges_;
  std::size_t count_ = 0;
  const KnownMemory* outer_;
};

}  // namespace tamis
