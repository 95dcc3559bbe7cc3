#pragma once

#include <cstddef>
#include <functional>

#include "tamis/device.hpp"

namespace tamis::test {

/// Whole pages on the host or a GPU, with an unmapped page before and after.
class GuardedMemory {
 public:
  GuardedMemory(Device device, std::size_t at_least);
  ~GuardedMemory() { release_(); }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  [[nodiscard]] std::byte* begin() const { return begin_; }
  [[nodiscard]] std::byte* end() const { return begin_ + size_; }

  /// Copies to or from this memory. On a GPU it waits for all work, before and after.
  void copy(void* to, const void* from, std::size_t bytes) const;

 private:
  void map_host(std::size_t at_least);
  void map_cuda(std::size_t at_least);

  Device device_;
  std::byte* begin_ = nullptr;
  std::size_t size_ = 0;
  std::function<void()> release_;
};

}  // namespace tamis::test
