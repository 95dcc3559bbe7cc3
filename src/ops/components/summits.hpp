// Local maxima. Pixels with no higher neighbour are the members, so two that touch are equal, and an area is a whole
// plateau unless it touches an equal pixel that is no member.
#pragma once

#include "ops/components/pack.hpp"

namespace tamis::detail {

/// All its pixels meet their neighbours in one direction at a time.
template <class Word, int Grain>
struct PackUnsurpassed {
  TAMIS_HD std::uint64_t operator()(Voxel first, int count) const {
    std::uint64_t rest = open_from(first, 0) << (64 - count) >> (64 - count);
    const Lattice& all = runs.pixels;
    for (int dz = first.z > 0 ? -1 : 0; dz <= (first.z + 1 < all.depth ? 1 : 0); ++dz) {
      for (int dy = first.y > 0 ? -1 : 0; dy <= (first.y + 1 < all.height ? 1 : 0); ++dy) {
        for (int dx = -1; dx <= 1 && rest != 0; ++dx) {
          if (is_neighbour(dx, dy, dz, connectivity)) rest &= ~surpassed(first, count, first.moved(0, dy, dz), dx);
        }
      }
    }
    return rest;
  }

  /// A bit for each pixel that is lower than the one `dx` beside it in the `other` row.
  [[nodiscard]] TAMIS_HD std::uint64_t surpassed(Voxel first, int count, Voxel other, int dx) const {
    const int begin = first.x + dx < 0 ? 1 : 0;
    const int end = first.x + dx + count > runs.pixels.width ? count - 1 : count;
    const Word* own = pixel_at<Word>(levels, first.moved(begin));
    const Word* others = pixel_at<Word>(levels, other.moved(begin + dx));
    const auto is_lower = [&](int k) { return ordinals(own[k]) < ordinals(others[k]); };
    return std::uint64_t{bits_where<Grain>(end - begin, is_lower)} << begin & open_from(other, dx);
  }

  /// The bits of `open` from `dx` beside p on, as far as p's word reaches.
  [[nodiscard]] TAMIS_HD std::uint64_t open_from(Voxel p, int dx) const {
    const std::uint64_t* word = open + runs.word_of(p);
    const std::uint64_t bits = dx < 0   ? word[0] << 1 | (p.x >= 64 ? word[-1] >> 63 : 0)
                               : dx > 0 ? word[0] >> 1 | (p.x / 64 + 1 < runs.words.width ? word[1] << 63 : 0)
                                        : word[0];
    return bits >> (p.x & 63);
  }

  Runs runs;
  const std::uint64_t* open;  ///< A bit for each pixel that is no wall.
  int connectivity;
  volume::ConstView levels;
  Ordinals<Word> ordinals;
};

/// Makes the pixels that have no higher neighbour the members.
template <class Processor>
void pack_unsurpassed(Processor& processor, const Components& job, const Runs& runs, const Terrain& terrain) {
  std::uint64_t* open = runs.starts;
  pack_members(processor, runs, {terrain.heights.view, {-HUGE_VAL, HUGE_VAL}, false}, open);
  if (terrain.mask.view.depth > 0) {
    pack_members(processor, runs, {terrain.mask.view}, runs.set);
    processor.each(runs.words.count(), [=] TAMIS_HD(std::int64_t word) { open[word] &= runs.set[word]; });
  }
  const volume::ConstView& levels = job.members.src;
  dispatch_size(levels.front.type, [&]<class Word>() {
    const PackUnsurpassed<Word, grain<Processor>> pack{runs, open, job.connectivity, levels,
                                                       Ordinals<Word>(levels.front.type)};
    pack_into(processor, runs, runs.set, pack, 400);
  });
}

/// Leaves only each plateau's summit in `set`.
template <class Processor>
void elect_summits(Processor& processor, const Components& job, const Runs& runs, const Terrain& terrain) {
  constexpr std::uint32_t vacant = UINT32_MAX;
  constexpr std::uint32_t barred = UINT32_MAX - 1;
  auto* summits = processor.call.template scratch<std::uint32_t>(runs.room);
  const OrdinalView levels = job.members.src;
  const int connectivity = job.connectivity;
  processor.each_up_to(runs.last(), [=] TAMIS_HD(std::int64_t run) { summits[run] = vacant; });

  const auto stand = [=] TAMIS_HD(Voxel at, std::int64_t word) {
    for (std::uint64_t rest = runs.set[word]; rest != 0; rest &= rest - 1) {
      const Voxel p{at.x * 64 + first_bit(rest), at.y, at.z, at.item};
      std::uint32_t& summit = summits[runs.parent[runs.run_at(word, first_bit(rest))]];
      std::uint32_t rival = atomic::load(summit);
      if (rival == barred) continue;
      const auto leads_higher = [&](Voxel q, int) {
        return !runs.has(q) && levels(q) == levels(p) && !terrain.is_wall(q);
      };
      if (runs.pixels.any_neighbour(p, connectivity, leads_higher)) {
        atomic::store(summit, barred);
        continue;
      }
      const auto index = static_cast<std::uint32_t>(runs.pixels.index(p));
      const auto beats = [&](std::uint32_t other) {
        const std::uint64_t height = terrain.heights(runs.pixels.voxel(other));
        return terrain.heights(p) > height || (terrain.heights(p) == height && index < other);
      };
      while (rival == vacant || (rival != barred && rival != index && beats(rival))) {
        const std::uint32_t seen = atomic::replace(summit, rival, index);
        rival = seen == rival ? index : seen;
      }
    }
  };
  processor.each(runs.words, stand, 500);

  processor.each(runs.words, [=] TAMIS_HD(Voxel at, std::int64_t word) {
    const std::int64_t first = runs.pixels.index({at.x * 64, at.y, at.z, at.item});
    std::uint64_t elected = 0;
    runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
      const auto bit = static_cast<std::uint64_t>(summits[runs.parent[run]] - first);
      if (bit < 64) elected |= part & std::uint64_t{1} << bit;
    });
    runs.set[word] = elected;
  });
}

/// Whether a better summit than p is too near it.
TAMIS_HD inline bool is_overshadowed(const Runs& runs, const Summits& goal, Voxel p) {
  const auto reach = [&](double spacing) {
    return static_cast<std::int64_t>(fmin(goal.min_distance / spacing + 1, static_cast<double>(max_image_side)));
  };
  const auto square = [](double length) { return unfused_product(length, length); };
  const Voxel far{reach(goal.spacing.x), reach(goal.spacing.y), reach(goal.spacing.z)};
  const std::uint64_t height = goal.terrain.heights(p);
  Voxel at = p;
  for (at.z = std::max<std::int64_t>(p.z - far.z, 0); at.z < std::min(p.z + far.z, runs.words.depth); ++at.z) {
    for (at.y = std::max<std::int64_t>(p.y - far.y, 0); at.y < std::min(p.y + far.y, runs.words.height); ++at.y) {
      const double across = square((at.z - p.z) * goal.spacing.z) + square((at.y - p.y) * goal.spacing.y);
      const std::int64_t end = std::min((p.x + far.x) / 64 + 1, runs.words.width);
      for (at.x = std::max<std::int64_t>(p.x - far.x, 0) / 64; at.x < end; ++at.x) {
        for (std::uint64_t rest = runs.set[runs.words.index(at)]; rest != 0; rest &= rest - 1) {
          const Voxel q{at.x * 64 + first_bit(rest), at.y, at.z, at.item};
          if (!(across + square((q.x - p.x) * goal.spacing.x) < square(goal.min_distance))) continue;
          const std::uint64_t other = goal.terrain.heights(q);
          if (other > height || (other == height && runs.pixels.index(q) < runs.pixels.index(p))) return true;
        }
      }
    }
  }
  return false;
}

/// Leaves them in `starts`.
template <class Processor>
void find_summits(Processor& processor, const Components& job, const Runs& runs, const Summits& goal) {
  elect_summits(processor, job, runs, goal.terrain);
  const auto thin = [=] TAMIS_HD(Voxel at, std::int64_t word) {
    std::uint64_t kept = runs.set[word];
    for (std::uint64_t rest = goal.min_distance > 0 ? kept : 0; rest != 0; rest &= rest - 1) {
      if (is_overshadowed(runs, goal, {at.x * 64 + first_bit(rest), at.y, at.z, at.item})) kept ^= rest & (0 - rest);
    }
    runs.starts[word] = kept;
  };
  processor.each(runs.words, thin);
}

}  // namespace tamis::detail
