#include "memory.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "gpu.hpp"
#include "readable.hpp"
#include "status.hpp"

namespace tamis::npp {
namespace {

class Blocks {
 public:
  static Blocks& all() {
    static auto& blocks = *new Blocks;  // Static objects' destructors call nppiFree.
    return blocks;
  }

  /// Also forgets any blocks in its place, which the program must have freed with cudaFree.
  void add(const Block& block) {
    const std::scoped_lock lock(mutex_);
    auto stale = by_end_.upper_bound(block.extent.begin);
    while (stale != by_end_.end() && stale->second.extent.begin < block.extent.end) stale = by_end_.erase(stale);
    by_end_.emplace(block.extent.end, block);
  }

  void remove(const Block& block) {
    const std::scoped_lock lock(mutex_);
    by_end_.erase(block.extent.end);
  }

  std::optional<Block> around(std::int64_t address) {
    const std::shared_lock lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || found->second.extent.begin > address) return {};
    return found->second;
  }

 private:
  std::shared_mutex mutex_;
  std::map<std::int64_t, Block> by_end_;
};

}  // namespace

Extent extent_of(ConstView view) {
  const std::int64_t first = address_of(view.data);
  const std::int64_t last = first + (view.size.height - 1) * view.row_stride;
  return {std::min(first, last), std::max(first, last) + view.row_bytes()};
}

Memory Memory::at(const void* pointer) {
  const MappedRange mapped(pointer);
  const Allocation& found = mapped.allocation();
  if (found.kind != Allocation::Kind::unknown) {
    const std::int64_t base = address_of(found.base);
    return {found.kind == Allocation::Kind::pinned ? Kind::pinned : Kind::gpu,
            found.kind == Allocation::Kind::device ? found.device : -1,
            Extent{base, base + static_cast<std::int64_t>(found.size)}, mapped};
  }
  if (const auto block = Blocks::all().around(address_of(pointer)); block && block->on_host) {
    return {Kind::pageable, -1, block->extent, mapped};
  }
  return {is_readable(address_of(pointer)) ? Kind::pageable : Kind::unreadable, -1, {}, mapped};
}

bool Memory::holds(Extent extent) const {
  if (bounds && kind != Kind::pageable) {
    const bool is_mapped =
        mapped.grow_over(std::max<std::int64_t>(extent.begin, 0), std::max<std::int64_t>(extent.end, 0));
    const Extent known{static_cast<std::int64_t>(mapped.begin()), static_cast<std::int64_t>(mapped.end())};
    if (extent.begin < known.begin || known.begin < bounds->begin) bounds->begin = known.begin;
    if (extent.end > known.end || known.end > bounds->end) bounds->end = known.end;
    return is_mapped;
  }
  if (bounds) return extent.begin >= bounds->begin && extent.end <= bounds->end;
  if (kind == Kind::unreadable) return true;
  // Every page of a small image, and a sample of a large one's.
  const std::int64_t stride = std::max<std::int64_t>(4096, (extent.end - extent.begin) / 64);
  for (std::int64_t at = extent.begin; at < extent.end; at += stride) {
    if (!is_readable(at)) return false;
  }
  return is_readable(extent.end - 1);
}

std::optional<Block> block_of(const Memory& memory) {
  if (!memory.bounds) return {};
  const std::optional<Block> block = Blocks::all().around(memory.bounds->begin);
  if (!block || block->extent.begin != memory.bounds->begin || block->extent.end != memory.bounds->end) return {};
  return block;
}

void* allocate_image(int width, int height, std::size_t pixel_bytes, int* step) {
  constexpr std::int64_t alignment = 512;
  const auto row_bytes = static_cast<std::int64_t>(width * pixel_bytes);
  if (step == nullptr) refuse(NPP_NULL_POINTER_ERROR, "pStepBytes is null");
  if (width < 1 || height < 1 || row_bytes > INT_MAX - alignment) {
    refuse(NPP_SIZE_ERROR, "the size is ", NppiSize{width, height},
           "; it must not be empty, and a row must be under 2 GiB");
  }
  Block block{
      .row_bytes = row_bytes, .pitch = (row_bytes + alignment - 1) / alignment * alignment, .on_host = !gpu::exists()};
  void* data =
      block.on_host ? std::aligned_alloc(alignment, block.pitch * height) : gpu::allocate(block.pitch * height);
  if (data == nullptr) refuse(NPP_MEMORY_ALLOCATION_ERR, "there is no room for ", block.pitch * height, " bytes");
  block.extent = {address_of(data), address_of(data) + block.pitch * height};

  if (block.is_marked()) {
    const View padding =
        host_view(static_cast<std::uint8_t*>(data) + row_bytes, {block.pitch - row_bytes, height}, block.pitch);
    if (block.on_host) {
      for (int y = 0; y < height; ++y) std::memset(padding.row(y), sentinel, padding.row_bytes());
    } else {
      gpu::fill_now(padding, sentinel);
    }
  }
  Blocks::all().add(block);
  *step = static_cast<int>(block.pitch);
  return data;
}

void free_image(void* data) {
  if (data == nullptr) return;
  std::optional<Block> block = Blocks::all().around(address_of(data));
  if (block && block->extent.begin != address_of(data)) block.reset();
  if (block) Blocks::all().remove(*block);
  if (block && block->on_host) return std::free(data);
  if (!gpu::free(data)) refuse(NPP_INVALID_DEVICE_POINTER_ERROR, data, " is not the start of a live allocation");
}

}  // namespace tamis::npp
