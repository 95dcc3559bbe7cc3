// The union-find. Member pixels are packed to bits, and its nodes are their runs along x, so that most of the work is
// on a sixty-fourth of the image and stays in the cache.
#pragma once

#include "core/steps/forest.hpp"
#include "ops/components/op.hpp"

namespace tamis::detail {

/// Runs are numbered from 1 in the order of their pixels. So an area's root is its first run,
/// unless it has been joined to run 0, which has no pixels and marks it.
struct Runs {
  Runs(const Components& job, Call& call)
      : pixels(job.pixels),
        words(pixels.blocks(64)),
        room(pixels.blocks(job.by_value ? 1 : 2).count() + 1),
        set(call.scratch<std::uint64_t>(words.count())),
        starts(call.scratch<std::uint64_t>(words.count())),
        before(call.scratch<std::uint32_t>(words.count() + 1)),
        parent(call.scratch<std::uint32_t>(room)) {}

  [[nodiscard]] const std::uint32_t* last() const { return advanced(before, words.count()); }
  [[nodiscard]] TAMIS_HD std::int64_t word_of(Voxel p) const { return words.index({p.x >> 6, p.y, p.z, p.item}); }
  [[nodiscard]] TAMIS_HD bool has(Voxel p) const { return (set[word_of(p)] >> (p.x & 63) & 1) != 0; }
  /// The last run that starts at or before a pixel.
  [[nodiscard]] TAMIS_HD std::uint32_t run_at(std::int64_t word, int bit) const {
    return before[word] + count_bits(starts[word] << (63 - bit));
  }
  /// A word's members, moved one pixel to the right.
  [[nodiscard]] TAMIS_HD std::uint64_t left_of(Voxel at, std::int64_t word) const {
    return set[word] << 1 | (at.x > 0 ? set[word - 1] >> 63 : 0);
  }

  /// Fills in a word's `starts` from `set`, and by value from the changes that it holds. Returns how many there are.
  [[nodiscard]] TAMIS_HD int find_starts(Voxel at, std::int64_t word, bool by_value) const {
    starts[word] = set[word] & (~left_of(at, word) | (by_value ? starts[word] : 0));
    return count_bits(starts[word]);
  }

  /// Calls `visit(run, bits)` for each run's part of a word.
  template <class Visit>
  TAMIS_HD void for_each_part(std::int64_t word, Visit visit) const {
    std::uint64_t rest = set[word];
    std::uint32_t run = before[word];
    for (std::uint64_t ahead = starts[word]; rest != 0; ahead &= ahead - 1, ++run) {
      const std::uint64_t part = rest & (ahead - 1) & ~ahead;
      if (part != 0) visit(run, part);
      rest ^= part;
    }
  }

  [[nodiscard]] TAMIS_HD Forest forest() const { return {parent}; }

  Lattice pixels;
  Lattice words;
  std::int64_t room;      ///< The most runs that there can be.
  std::uint64_t* set;     ///< A bit for each member. Rows are padded with 0.
  std::uint64_t* starts;  ///< A bit for each run's first pixel.
  std::uint32_t* before;  ///< For each word and for the end, how many runs start earlier.
  std::uint32_t* parent;
};

/// Where runs touch. Two that overlap do so at the start of one of them, so only those pixels are looked at.
struct Contacts {
  Contacts(const Components& job, const Runs& runs)
      : runs(runs), connectivity(job.connectivity), values(job.by_value ? job.members.src : volume::ConstView{}) {}

  /// An earlier row that a word's runs may touch.
  struct Row {
    int dy;
    int dz;
    std::int64_t word;  ///< The one at the same x.
  };

  /// Calls `unite(row, a, b)` for the runs in a word and those that they touch in each row that is `wanted(row)`.
  /// Several threads may share a word, each with a `part` of its bits.
  template <class Unite, class Wanted>
  TAMIS_HD void operator()(Voxel at, std::int64_t word, Unite unite, Wanted wanted,
                           std::uint64_t part = ~std::uint64_t{0}) const {
    if (((runs.set[word] | runs.left_of(at, word)) & part) == 0) return;
    for (int i = 0; i < (at.z > 0 ? 4 : 1); ++i) {
      const int dy = i == 0 ? -1 : i - 2;
      const int dz = i == 0 ? 0 : -1;
      const int steps = dy * dy + dz * dz;
      const Row row{dy, dz, word + (dz * runs.words.height + dy) * runs.words.width};
      if (steps > connectivity || at.y + dy < 0 || at.y + dy >= runs.words.height || !wanted(row)) continue;
      between(at, word, at.moved(0, dy, dz), row.word, steps < connectivity, part,
              [&](std::uint32_t a, std::uint32_t b) { unite(row, a, b); });
    }
  }

  template <class Unite>
  TAMIS_HD void between(Voxel p, std::int64_t a, Voxel q, std::int64_t b, bool diagonal, std::uint64_t part,
                        Unite unite) const {
    const std::uint64_t a_starts = runs.starts[a];
    const std::uint64_t b_starts = runs.starts[b];
    const bool compares = values.view.depth > 0 && equal == nullptr;
    // For each bit: the run in `a` or the one that ends just before it, and the same in `b`.
    const auto join = [&](std::uint64_t bits, std::uint64_t back_in_a, std::uint64_t back_in_b) {
      if (equal != nullptr) bits &= equal[3 * a + (back_in_a != 0 ? 1 : back_in_b != 0 ? 2 : 0)];
      for (bits &= part; bits != 0; bits &= bits - 1) {
        const int bit = first_bit(bits);
        const auto i = static_cast<int>(back_in_a >> bit & 1);
        const auto j = static_cast<int>(back_in_b >> bit & 1);
        const std::int64_t x = p.x * 64 + bit;
        if (compares && values({x - i, p.y, p.z, p.item}) != values({x - j, q.y, q.z, q.item})) continue;
        unite(runs.before[a] + count_bits(a_starts << (63 - bit) << i),
              runs.before[b] + count_bits(b_starts << (63 - bit) << j));
      }
    };
    const std::uint64_t straight = runs.set[a] & runs.set[b] & (a_starts | b_starts);
    if (!diagonal) return join(straight, 0, 0);
    const std::uint64_t back_in_a = b_starts & runs.left_of(p, a) & (~runs.set[a] | a_starts);
    const std::uint64_t back_in_b = a_starts & runs.left_of(q, b) & (~runs.set[b] | b_starts);
    // Only runs of different values can abut, and so give a bit more than one meaning.
    if (values.view.depth == 0) return join(straight | back_in_a | back_in_b, back_in_a, back_in_b);
    join(straight, 0, 0);
    join(back_in_a, back_in_a, 0);
    join(back_in_b, 0, back_in_b);
  }

  Runs runs;
  int connectivity;
  OrdinalView values;  ///< Empty unless only equal samples join.
  /// For images, it may spare those comparisons. Each word has three: where a pixel equals the one above it, where its
  /// left neighbour does, and where it equals that one's left neighbour.
  const std::uint64_t* equal = nullptr;
};

template <class Processor>
void number_runs(Processor& processor, const Runs& runs, bool by_value) {
  processor.each(runs.words, [=] TAMIS_HD(Voxel at, std::int64_t word) {
    runs.before[word] = runs.find_starts(at, word, by_value);
    if (word == 0) runs.before[runs.words.count()] = 0;
  });
  if (runs.words.count() == 0) processor.each(1, [=] TAMIS_HD(std::int64_t) { runs.before[0] = 0; });
  processor.sum_before(runs.before, runs.words.count() + 1);
}

/// Makes each run's parent its root.
template <class Processor>
void flatten(Processor& processor, const Runs& runs) {
  processor.each_up_to(runs.last(),
                       [=] TAMIS_HD(std::int64_t run) { atomic::lower(runs.parent[run], runs.forest().root(run)); });
}

}  // namespace tamis::detail
