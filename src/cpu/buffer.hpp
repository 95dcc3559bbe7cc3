// A thread's working memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "core/portable.hpp"

namespace tamis::detail::cpu {

inline constexpr std::int64_t cache_line = 64;

/// A SIMD loop may run up to this many bytes past the end of a buffered row, so that no loop needs a remainder.
inline constexpr std::int64_t overrun = 512;

/// Asks for a cache line that will soon be read, or written.
template <bool ToWrite = false>
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address, ToWrite ? 1 : 0, ToWrite ? 3 : 2);
  asm volatile("");  // GCC drops the calls of a function that only prefetches.
}

/// Zeroed rows, each aligned to a cache line and followed by `overrun` spare bytes.
class Rows {
 public:
  Rows(std::int64_t count, std::int64_t bytes)
      : count_(count),
        stride_(stride_for(bytes)),
        memory_(count * stride_ + cache_line),
        data_(memory_.data() + -reinterpret_cast<std::uintptr_t>(memory_.data()) % cache_line) {}
  Rows(Rows&&) = default;
  Rows& operator=(Rows&&) = default;

  /// An odd number of cache lines, so that a column does not crowd into a few of the cache's sets.
  static constexpr std::int64_t stride_for(std::int64_t bytes) {
    return round_up(bytes + overrun, cache_line) | cache_line;
  }

  [[nodiscard]] std::byte* operator[](std::int64_t row) const { return data_ + row * stride_; }
  /// For use as a ring.
  [[nodiscard]] std::byte* cyclic(std::int64_t row) const { return (*this)[row % count_]; }

  template <class T>
  [[nodiscard]] T* as(std::int64_t row = 0) const {
    return reinterpret_cast<T*>((*this)[row]);
  }

 private:
  std::int64_t count_;
  std::int64_t stride_;
  std::vector<std::byte> memory_;  // An aligned allocation takes several times as long, which a small image notices.
  std::byte* data_;
};

}  // namespace tamis::detail::cpu
