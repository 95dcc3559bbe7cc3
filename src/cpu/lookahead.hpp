// Lets a kernel that works in the cache fetch the rows of src that its thread will read next.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/buffer.hpp"

namespace tamis::detail::cpu {

/// A kernel makes one, and calls `fetch` in each turn of its loop. The next kernel carries on where it stopped. These
/// are only hints, so a stale one does no harm.
class Lookahead {
 public:
  /// The thread will next read `count` rows of `bytes`, of which it may have been told before.
  static void aim(const std::byte* first, std::int64_t bytes, std::ptrdiff_t stride, int count) {
    Cursor& cursor = of_thread;
    for (int row = 0; row < count; ++row) {
      if (cursor.row != first + row * stride || cursor.bytes != bytes) continue;
      cursor.rows_after = count - 1 - row;
      return;
    }
    cursor = {first, 0, bytes, stride, count - 1};
  }

  Lookahead() : cursor_(of_thread) {}
  ~Lookahead() { of_thread = cursor_; }
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;

  template <int Lines>
  void fetch() {
    if (cursor_.done + Lines * cache_line <= cursor_.bytes) {
      for (int line = 0; line < Lines; ++line) __builtin_prefetch(cursor_.row + cursor_.done + line * cache_line, 0, 2);
      cursor_.done += Lines * cache_line;
    } else if (cursor_.rows_after > 0) {
      cursor_ = {cursor_.row + cursor_.stride, 0, cursor_.bytes, cursor_.stride, cursor_.rows_after - 1};
    }
  }

 private:
  struct Cursor {
    const std::byte* row;
    std::int64_t done;
    std::int64_t bytes;
    std::ptrdiff_t stride;
    int rows_after;
  };

  static constinit inline thread_local Cursor of_thread{};
  Cursor cursor_;
};

}  // namespace tamis::detail::cpu
