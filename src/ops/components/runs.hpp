// The union-find. Member pixels are packed to bits, and its nodes are their runs along x, so that most of the work is
// on a sixty-fourth of the image and stays in the cache.
#pragma once

#include "ops/components/op.hpp"

namespace tamis::detail {

/// Runs are numbered from 1 in the order of their pixels, and a run's parent is never later than it. So an area's root
/// is its first run, unless it has been joined to run 0, which has no pixels and marks it.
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

  /// Any number of threads may do this and `unite` at once. It halves the path as it goes.
  [[nodiscard]] TAMIS_HD std::uint32_t root(std::uint32_t run) const {
    for (std::uint32_t up = atomic::load(parent[run]); up != run;) {
      const std::uint32_t next = atomic::load(parent[up]);
      if (next != up) atomic::lower(parent[run], next);
      run = up, up = next;
    }
    return run;
  }

  TAMIS_HD void unite(std::uint32_t a, std::uint32_t b) const {
    for (a = root(a), b = root(b); a != b; a = root(a)) {
      const std::uint32_t later = std::max(a, b);
      b = std::min(a, b);
      a = atomic::replace(parent[later], later, b);
      if (a == later) return;
    }
  }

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

  /// Calls `unite(a, b)` for the runs in a word and those that they touch in earlier rows, if `wanted(their word)`.
  template <class Unite, class Wanted>
  TAMIS_HD void operator()(Voxel at, std::int64_t word, Unite unite, Wanted wanted) const {
    if ((runs.set[word] | runs.left_of(at, word)) == 0) return;
    for (int row = 0; row < (at.z > 0 ? 4 : 1); ++row) {
      const int dy = row == 0 ? -1 : row - 2;
      const int dz = row == 0 ? 0 : -1;
      const int steps = dy * dy + dz * dz;
      const std::int64_t other = word + (dz * runs.words.height + dy) * runs.words.width;
      if (steps <= connectivity && at.y + dy >= 0 && at.y + dy < runs.words.height && wanted(other))
        between(at, word, at.moved(0, dy, dz), other, steps < connectivity, unite);
    }
  }

  template <class Unite>
  TAMIS_HD void between(Voxel p, std::int64_t a, Voxel q, std::int64_t b, bool diagonal, Unite unite) const {
    const std::uint64_t a_starts = runs.starts[a];
    const std::uint64_t b_starts = runs.starts[b];
    // For each bit: the run in `a` or the one that ends just before it, and the same in `b`.
    const auto join = [&](std::uint64_t bits, std::uint64_t back_in_a, std::uint64_t back_in_b) {
      for (; bits != 0; bits &= bits - 1) {
        const int bit = first_bit(bits);
        const auto i = static_cast<int>(back_in_a >> bit & 1);
        const auto j = static_cast<int>(back_in_b >> bit & 1);
        const std::int64_t x = p.x * 64 + bit;
        if (values.view.depth > 0 && values({x - i, p.y, p.z, p.item}) != values({x - j, q.y, q.z, q.item})) continue;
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
};

/// From `set`, and by value from the changes that `starts` holds, makes each run an area of its own.
template <class Processor>
void number_runs(Processor& processor, const Runs& runs, bool by_value) {
  processor.each(runs.words, [=] TAMIS_HD(Voxel at, std::int64_t word) {
    runs.starts[word] = runs.set[word] & (~runs.left_of(at, word) | (by_value ? runs.starts[word] : 0));
    runs.before[word] = count_bits(runs.starts[word]);
  });
  processor.each(1, [=] TAMIS_HD(std::int64_t) { runs.before[runs.words.count()] = 0; });
  processor.sum_before(runs.before, runs.words.count() + 1);
  processor.each_up_to(runs.last(), [=] TAMIS_HD(std::int64_t run) { runs.parent[run] = run; });
}

template <class Processor>
void join_all_at_once(Processor& processor, const Contacts& contacts) {
  processor.each(contacts.runs.words, [=] TAMIS_HD(Voxel at, std::int64_t word) {
    const auto unite = [&](std::uint32_t a, std::uint32_t b) { contacts.runs.unite(a, b); };
    contacts(at, word, unite, [](std::int64_t) { return true; });
  });
}

/// Makes each run's parent its root.
template <class Processor>
void flatten(Processor& processor, const Runs& runs) {
  processor.each_up_to(runs.last(),
                       [=] TAMIS_HD(std::int64_t run) { atomic::lower(runs.parent[run], runs.root(run)); });
}

}  // namespace tamis::detail
