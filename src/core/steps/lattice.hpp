// The pixels of a batch of images or volumes, numbered in the order of a packed one. An image is a volume of one slice.
#pragma once

#include "core/rounding.hpp"
#include "tamis/volume/view.hpp"

namespace tamis::detail {

struct Voxel {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;
  std::int64_t item = 0;

  constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] constexpr Voxel moved(std::int64_t dx, std::int64_t dy = 0, std::int64_t dz = 0) const {
    return {x + dx, y + dy, z + dz, item};
  }
};

struct Lattice {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;
  std::int64_t items = 0;
  int axes = 3;  ///< 2 for images, which have no edge along z.

  [[nodiscard]] constexpr std::int64_t per_item() const { return width * height * depth; }
  [[nodiscard]] constexpr std::int64_t count() const { return per_item() * items; }
  [[nodiscard]] constexpr std::int64_t index(Voxel p) const {
    return ((p.item * depth + p.z) * height + p.y) * width + p.x;
  }
  [[nodiscard]] constexpr Voxel voxel(std::int64_t index) const {
    const std::int64_t row = index / width;
    const std::int64_t slice = row / height;
    return {index % width, row % height, slice % depth, slice / depth};
  }
  [[nodiscard]] constexpr bool contains(Voxel p) const {
    return p.x >= 0 && p.x < width && p.y >= 0 && p.y < height && p.z >= 0 && p.z < depth;
  }
  /// The lattice of the blocks of this size that cover this one.
  [[nodiscard]] constexpr Lattice blocks(std::int64_t x, std::int64_t y = 1, std::int64_t z = 1) const {
    return {ceil_div(width, x), ceil_div(height, y), ceil_div(depth, z), items, axes};
  }

  /// Calls `visit(voxel, index)` for the indices from `begin` up to `end`, in order.
  template <class Visit>
  void walk(std::int64_t begin, std::int64_t end, Visit visit) const {
    if (begin == end) return;
    for (Voxel p = voxel(begin); begin < end; p.x = 0) {
      for (const std::int64_t stop = std::min(end, begin + width - p.x); begin < stop; ++begin, ++p.x) visit(p, begin);
      if (++p.y < height) continue;
      p.y = 0;
      if (++p.z == depth) p.z = 0, ++p.item;
    }
  }

  /// Calls `test(neighbour, direction)` for p's neighbours in order, until one passes.
  template <class Test>
  TAMIS_HD bool any_neighbour(Voxel p, int connectivity, Test test) const;
};

/// The 27 directions are numbered in the order of a 3x3x3 volume.
constexpr int direction_of(int dx, int dy, int dz) { return 13 + dx + 3 * dy + 9 * dz; }

constexpr bool is_neighbour(int dx, int dy, int dz, int connectivity) {
  const int steps = dx * dx + dy * dy + dz * dz;
  return steps > 0 && steps <= connectivity;
}

template <class Test>
TAMIS_HD bool Lattice::any_neighbour(Voxel p, int connectivity, Test test) const {
  for (int dz = p.z > 0 ? -1 : 0; dz <= (p.z + 1 < depth ? 1 : 0); ++dz) {
    for (int dy = p.y > 0 ? -1 : 0; dy <= (p.y + 1 < height ? 1 : 0); ++dy) {
      for (int dx = p.x > 0 ? -1 : 0; dx <= (p.x + 1 < width ? 1 : 0); ++dx) {
        if (is_neighbour(dx, dy, dz, connectivity) && test(p.moved(dx, dy, dz), direction_of(dx, dy, dz))) return true;
      }
    }
  }
  return false;
}

constexpr Lattice lattice_of(const volume::ConstView& view, int axes = 3) {
  return {view.front.size.width, view.front.size.height, view.depth, view.front.batch, axes};
}

/// A pixel's first sample. `Word` has the size of one.
template <class Word, class Void>
TAMIS_HD auto* pixel_at(const volume::BasicView<Void>& view, Voxel p) {
  constexpr bool read_only = std::is_const_v<Void>;
  auto* row = static_cast<std::conditional_t<read_only, const std::byte, std::byte>*>(view.front.data) +
              p.y * view.front.row_stride + p.z * view.slice_stride + p.item * view.front.batch_stride;
  return reinterpret_cast<std::conditional_t<read_only, const Word, Word>*>(row) + p.x * view.front.channels;
}

/// Calls `visit(first sample)`, as an unsigned integer of whatever size a sample has.
template <class Void, class Visit>
TAMIS_HD auto with_words_at(const volume::BasicView<Void>& view, Voxel p, Visit visit) {
  switch (bytes_of(view.front.type)) {
    case 1: return visit(pixel_at<std::uint8_t>(view, p));
    case 2: return visit(pixel_at<std::uint16_t>(view, p));
    case 4: return visit(pixel_at<std::uint32_t>(view, p));
    default: return visit(pixel_at<std::uint64_t>(view, p));
  }
}

TAMIS_HD inline std::uint64_t bits_at(const volume::ConstView& view, Voxel p, int channel = 0) {
  return with_words_at(view, p, [=](const auto* words) -> std::uint64_t { return words[channel]; });
}

TAMIS_HD inline void set_bits_at(const volume::View& view, Voxel p, std::uint64_t bits, int channel = 0) {
  with_words_at(view, p, [=](auto* words) { words[channel] = bits; });
}

/// One sample of a small result, such as a count or a table's cell. An empty view takes nothing.
struct Cell {
  const View& view;
  Voxel p;
  int channel = 0;

  [[gnu::noinline]] TAMIS_HD void set(double value) const {
    // Processors differ in the NaNs that their arithmetic makes.
    if (!view.empty()) store_number(view.type, address(), is_nan(value) ? NAN : value, Rounding::nearest_even);
  }
  [[gnu::noinline]] TAMIS_HD void set_whole(Int128 value) const {
    if (!view.empty()) dispatch(view.type, [&]<class T>() { *static_cast<T*>(address()) = whole_to_sample<T>(value); });
  }
  [[nodiscard]] TAMIS_HD void* address() const {
    return static_cast<std::byte*>(view.data) + p.y * view.row_stride + p.item * view.batch_stride +
           (p.x * view.channels + channel) * bytes_of(view.type);
  }
};

}  // namespace tamis::detail
