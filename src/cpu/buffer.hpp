// A thread's working memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "core/portable.hpp"

namespace tamis::detail::cpu {

inline constexpr std::int64_t cache_line = 64;

/// A SIMD loop may run up to this many bytes past the end of a buffered row, so that no loop needs a remainder.
inline constexpr std::int64_t overrun = 512;

/// Zeroed rows, each aligned to a cache line and followed by `overrun` spare bytes.
class Rows {
 public:
  Rows(std::int64_t count, std::int64_t bytes)
      : count_(count), stride_(stride_for(bytes)), data_(new(alignment) std::byte[count * stride_]()) {}

  /// An odd number of cache lines, so that a column does not crowd into a few of the cache's sets.
  static constexpr std::int64_t stride_for(std::int64_t bytes) {
    return round_up(bytes + overrun, cache_line) | cache_line;
  }

  [[nodiscard]] std::byte* operator[](std::int64_t row) const { return data_.get() + row * stride_; }
  /// For use as a ring.
  [[nodiscard]] std::byte* cyclic(std::int64_t row) const { return (*this)[row % count_]; }

  template <class T>
  [[nodiscard]] T* as(std::int64_t row = 0) const {
    return reinterpret_cast<T*>((*this)[row]);
  }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  struct Free {
    void operator()(std::byte* data) const { ::operator delete[](data, alignment); }
  };

  std::int64_t count_;
  std::int64_t stride_;
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace tamis::detail::cpu
