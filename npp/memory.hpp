// What can be known about a caller's pointer without touching it.
#pragma once

#include <cstdint>
#include <optional>

#include "tamis/mapped_range.hpp"
#include "tamis/view.hpp"

namespace tamis::npp {

/// Addresses as integers, since those of a mistaken call need not be valid pointers.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

inline std::int64_t address_of(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

Extent extent_of(ConstView view);

/// `view` moved and resized to `part`, which may lie outside it.
template <class Void>
BasicView<Void> reframed(BasicView<Void> view, Rect part) {
  view.data = reinterpret_cast<Void*>(address_of(view.data) + part.y * view.row_stride + part.x * view.pixel_bytes());
  view.size = part.size();
  return view;
}

struct Memory {
  enum class Kind {
    pageable,
    pinned,
    gpu,         ///< Device or managed.
    unreadable,  ///< Neither CUDA nor the host has it: freed, wild, or allocated by a graph being captured.
  };
  Kind kind = Kind::unreadable;
  int gpu = -1;
  /// The allocation's, at first. Virtual memory may end before them or go on beyond, and it would be slow to find out
  /// where, so `holds` corrects them as far as it has had to look.
  mutable std::optional<Extent> bounds = {};
  mutable MappedRange mapped = {};

  static Memory at(const void* pointer);

  /// False only if part of `extent` is known to lie outside.
  [[nodiscard]] bool holds(Extent extent) const;
};

/// An image that nppiMalloc made.
struct Block {
  Extent extent;
  std::int64_t row_bytes = 0;  ///< Without padding.
  std::int64_t pitch = 0;
  bool on_host = false;

  /// Small enough to be meant for weights, so that its padding was filled with `sentinel`.
  [[nodiscard]] bool is_marked() const {
    return row_bytes < pitch && row_bytes <= 2048 && extent.end - extent.begin <= 256 * pitch;
  }
};

/// Repeated, this byte is no plausible weight of any type.
inline constexpr unsigned char sentinel = 0xa5;

/// On the GPU, or on the host if there is none.
void* allocate_image(int width, int height, std::size_t pixel_bytes, int* step);
void free_image(void* data);

/// The block that is exactly this allocation.
std::optional<Block> block_of(const Memory& memory);

}  // namespace tamis::npp
