// Scratch from cudaMalloc, for when there is no memory pool to be had: some GPUs have none, and a pool reserves more
// address space than `ulimit -v` may leave.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "cuda/runtime.hpp"

namespace tamis::detail::gpu {

/// Blocks are kept, and ordered between streams by events. Only a call that finds none large enough waits.
class PlainScratch {
 public:
  static PlainScratch& all();

  /// On the current GPU, which is `device`. Null when memory runs out.
  void* take(const char* function, int device, std::size_t bytes, Stream stream);

  /// False if `data` is not from here.
  bool give_back(void* data, Stream stream) noexcept;

 private:
  struct Block {
    void* data;
    std::size_t bytes;
    int device;
    cudaEvent_t last_use;
    bool is_taken;

    [[nodiscard]] bool is_spare_on(int gpu) const { return !is_taken && device == gpu; }
  };

  Block* smallest_spare(int device, std::size_t bytes);
  void free_spares(int device);

  std::atomic<bool> is_in_use_ = false;  // Spares the users of pools the lock.
  std::mutex mutex_;
  std::vector<Block> blocks_;
};

}  // namespace tamis::detail::gpu
