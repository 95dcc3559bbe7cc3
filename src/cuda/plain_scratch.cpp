#include "cuda/plain_scratch.hpp"

#include <algorithm>

namespace tamis::detail::gpu {

PlainScratch& PlainScratch::all() {
  static auto& scratch = *new PlainScratch;  // Other threads may still be filtering during exit.
  return scratch;
}

void* PlainScratch::take(const char* function, int device, std::size_t bytes, Stream stream) {
  if (is_capturing(stream)) {
    refuse(ErrorCode::out_of_memory, function, "no memory pool can give the graph ", bytes,
           " bytes of scratch; pass a scratch buffer or an allocator");
  }
  is_in_use_ = true;
  const std::lock_guard lock(mutex_);
  if (Block* spare = smallest_spare(device, bytes)) {
    check(function, cudaStreamWaitEvent(stream, spare->last_use, 0));
    spare->is_taken = true;
    return spare->data;
  }

  free_spares(device);  // They are all too small.
  blocks_.reserve(blocks_.size() + 1);
  void* data = allocate(function, bytes);
  if (data == nullptr) return nullptr;
  cudaEvent_t last_use = nullptr;
  const cudaError_t status = cudaEventCreateWithFlags(&last_use, cudaEventDisableTiming);
  if (status != cudaSuccess) cudaFree(data);
  check(function, status);
  blocks_.push_back({data, bytes, device, last_use, true});
  return data;
}

bool PlainScratch::give_back(void* data, Stream stream) noexcept {
  if (!is_in_use_) return false;
  const std::lock_guard lock(mutex_);
  const auto block = std::ranges::find(blocks_, data, &Block::data);
  if (block == blocks_.end()) return false;
  cudaEventRecord(block->last_use, stream);
  block->is_taken = false;
  return true;
}

PlainScratch::Block* PlainScratch::smallest_spare(int device, std::size_t bytes) {
  Block* best = nullptr;
  for (Block& block : blocks_) {
    if (block.is_spare_on(device) && block.bytes >= bytes && (best == nullptr || block.bytes < best->bytes))
      best = &block;
  }
  return best;
}

void PlainScratch::free_spares(int device) {
  std::erase_if(blocks_, [&](const Block& block) {
    if (!block.is_spare_on(device)) return false;
    cudaEventSynchronize(block.last_use);
    cudaEventDestroy(block.last_use);
    cudaFree(block.data);
    return true;
  });
}

}  // namespace tamis::detail::gpu
