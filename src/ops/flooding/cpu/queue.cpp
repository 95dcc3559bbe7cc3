// Floods level by level from a priority queue, so a winding path costs no more than a straight one. One thread takes an
// image. For levels alone, two sweeps first leave little for the queue.
#include "ops/flooding/cpu/queue.hpp"

#include <span>

#include "cpu/processor.hpp"
#include "ops/flooding/cpu/radix_heap.hpp"

namespace tamis::detail::cpu {
namespace {

/// Each image with walls around it, so that a neighbour is just an offset.
struct Yard {
  Yard(const Lattice& pixels, int connectivity) : pixels(pixels) {
    const auto rim = [](std::int64_t side) { return side > 1 ? 1 : 0; };
    row = pixels.width + 1;
    slice = row * (pixels.height + rim(pixels.height));
    for (int dz = -rim(pixels.depth); dz <= rim(pixels.depth); ++dz) {
      for (int dy = -rim(pixels.height); dy <= rim(pixels.height); ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          if (is_neighbour(dx, dy, dz, connectivity)) offsets[neighbours++] = dz * slice + dy * row + dx;
        }
      }
    }
    margin = -offsets[0];
    length = pixels.depth * slice + 2 * margin;
  }

  /// Within the voxel's own image.
  [[nodiscard]] std::int64_t place(Voxel p) const { return margin + p.z * slice + p.y * row + p.x; }
  [[nodiscard]] std::int64_t index(Voxel p) const { return p.item * length + place(p); }
  /// In rising order.
  [[nodiscard]] std::span<const std::int64_t> around() const { return std::span(offsets).first(neighbours); }

  template <class T>
  T* filled(Processor& processor, T wall) const {
    T* cells = processor.call.scratch<T>(length * pixels.items);
    processor.each(length * pixels.items, [=](std::int64_t i) { cells[i] = wall; }, 2);
    return cells;
  }

  template <class T>
  void prefetch(const T* cell) const {
    asm volatile("");  // Or GCC drops the call, as one with no effect.
    __builtin_prefetch(cell);
    for (const std::int64_t offset : {row, slice}) {
      if (offset <= margin) __builtin_prefetch(cell - offset), __builtin_prefetch(cell + offset);
    }
  }

  Lattice pixels;
  std::int64_t row, slice, margin, length;
  std::array<std::int64_t, 26> offsets = {};
  int neighbours = 0;
};

/// Goes through the pixels of one level after another.
class Walker {
 public:
  explicit Walker(const Call& call) : call_(call) {}

  /// Visits each entry, some time after `soon` has heard of it.
  template <class Entry, class Soon, class Visit>
  void for_each(const std::vector<Entry>& entries, Soon soon, Visit visit) {
    constexpr std::size_t lead = 12;
    for (std::size_t i = 0; i < std::min(lead, entries.size()); ++i) soon(entries[i]);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + lead < entries.size()) soon(entries[i + lead]);
      if (++visits_ % 65'536 == 0) call_.poll();
      visit(entries[i].key, entries[i].pixel);
    }
  }

 private:
  const Call& call_;
  std::size_t visits_ = 0;
};

/// Lowers each level by those of the neighbours that come before it (`Direction` 1) or after it (-1).
template <int Direction, class Word>
void sweep(const Yard& yard, const Word* heights, Word* levels) {
  const std::int64_t width = yard.pixels.width;
  const std::int64_t rows = yard.pixels.height * yard.pixels.depth;
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t y = Direction > 0 ? i : rows - 1 - i;
    const std::int64_t start = yard.place({0, y % yard.pixels.height, y / yard.pixels.height});
    const Word* ground = heights + start;
    Word* level = levels + start;
    for (const std::int64_t offset : yard.around().first(yard.neighbours / 2 - 1)) {
      const Word* other = level + Direction * offset;
      for (std::int64_t x = 0; x < width; ++x) level[x] = std::min(level[x], std::max(ground[x], other[x]));
    }
    Word carried = ~Word{0};
    for (std::int64_t x = Direction > 0 ? 0 : width - 1; x >= 0 && x < width; x += Direction)
      carried = level[x] = std::min(level[x], std::max(ground[x], carried));
  }
}

template <class Word>
void finish_levels(const Call& call, const Yard& yard, const Word* heights, Word* levels) {
  RadixHeap<Word> heap;
  Walker walker(call);
  const auto spread = [&](std::int64_t from, Word level, std::span<const std::int64_t> offsets) {
    for (const std::int64_t offset : offsets) {
      const auto to = static_cast<std::uint32_t>(from + offset);
      if (const Word offer = std::max(level, heights[to]); offer < levels[to]) heap.push({levels[to] = offer, to});
    }
  };
  // The second sweep has already offered each level to the earlier neighbours.
  for (std::int64_t i = yard.margin; i < yard.length - yard.margin; ++i)
    spread(i, levels[i], yard.around().last(yard.neighbours / 2));

  std::vector<typename RadixHeap<Word>::Entry> front;
  const auto soon = [&](const auto& entry) {
    yard.prefetch(levels + entry.pixel), yard.prefetch(heights + entry.pixel);
  };
  while (heap.pop(front, soon)) {
    walker.for_each(front, soon, [&](Word level, std::uint32_t pixel) {
      if (levels[pixel] == level) spread(pixel, level, yard.around());
    });
  }
}

template <class Word>
void write_levels(const Flooding& job, const Yard& yard, Processor& processor) {
  Word* heights = yard.filled(processor, ~Word{0});
  Word* levels = yard.filled(processor, ~Word{0});
  processor.each(job.pixels,
                 [=](Voxel p, std::int64_t) { job.load(p, heights[yard.index(p)], levels[yard.index(p)]); });
  parallel_for(processor.call, job.pixels.items, 30.0 * job.pixels.count(), [&](std::int64_t item) {
    const std::int64_t start = item * yard.length;
    at_full_speed([&] {
      sweep<1>(yard, heights + start, levels + start);
      sweep<-1>(yard, heights + start, levels + start);
    });
    finish_levels(processor.call, yard, heights + start, levels + start);
  });
  processor.each(job.pixels, [=](Voxel p, std::int64_t) { job.store(p, levels[yard.index(p)]); });
}

/// A wave is the pixels with one level and one number of steps. Waves are numbered in order, and these come after all.
enum : std::uint32_t { wall = UINT32_MAX - 3, marker, queued, dry };

template <class Word>
struct Plot {
  std::uint32_t wave;
  Word held;  ///< Its height until it has a label.
};

template <class Word>
void grow_basins(const Call& call, const Flooding& job, const Yard& yard, std::int64_t item, Plot<Word>* plots) {
  RadixHeap<Word> heap;
  Walker walker(call);
  const std::int64_t count = job.pixels.per_item();
  job.pixels.walk(item * count, (item + 1) * count, [&](Voxel p, std::int64_t) {
    const auto place = static_cast<std::uint32_t>(yard.place(p));
    if (plots[place].wave != marker) return;
    heap.push({plots[place].held, place});
    plots[place].held = bits_at(job.markers.view, p);
  });

  std::vector<typename RadixHeap<Word>::Entry> front;
  std::vector<typename RadixHeap<Word>::Entry> next;
  const auto soon = [&](const auto& entry) { yard.prefetch(plots + entry.pixel); };
  for (std::uint32_t wave = 0; !front.empty() || heap.pop(front, soon); ++wave, front.swap(next), next.clear()) {
    walker.for_each(front, soon, [&](Word level, std::uint32_t pixel) {
      Plot<Word> parent{wave, plots[pixel].held};
      for (const std::int64_t offset : yard.around()) {
        const auto place = static_cast<std::uint32_t>(pixel + offset);
        Plot<Word>& other = plots[place];
        parent = other.wave < parent.wave ? other : parent;
        if (other.wave != dry) continue;
        other.wave = queued;
        other.held > level ? heap.push({other.held, place}) : next.push_back({level, place});
      }
      plots[pixel] = {wave, plots[pixel].wave == marker ? plots[pixel].held : parent.held};
    });
  }
}

template <class Word>
void write_basins(const Flooding& job, const Yard& yard, Processor& processor) {
  Plot<Word>* plots = yard.filled(processor, Plot<Word>{wall, 0});
  processor.each(job.pixels, [=](Voxel p, std::int64_t) {
    if (!job.is_wall(p)) plots[yard.index(p)] = {job.markers.is_zero(p) ? dry : marker, Word(job.height(p))};
  });
  parallel_for(processor.call, job.pixels.items, 100.0 * job.pixels.count(),
               [&](std::int64_t item) { grow_basins(processor.call, job, yard, item, plots + item * yard.length); });
  processor.each(job.pixels, [=](Voxel p, std::int64_t) {
    const Plot<Word> plot = plots[yard.index(p)];
    set_bits_at(job.dst, p, plot.wave < wall ? plot.held : 0);
  });
}

template <class Word>
void flood(const Flooding& job, const Yard& yard, Processor processor) {
  (job.goal == Flooding::Goal::basins ? write_basins<Word> : write_levels<Word>)(job, yard, processor);
}

}  // namespace

bool flood_by_queue(const Flooding& job, Call& call) {
  const Yard yard(job.pixels, job.connectivity);
  if (yard.length > UINT32_MAX) return false;
  (job.needs_wide_words() ? flood<std::uint64_t> : flood<std::uint32_t>)(job, yard, Processor(call));
  return true;
}

}  // namespace tamis::detail::cpu
