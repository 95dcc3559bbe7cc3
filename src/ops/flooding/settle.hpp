// Lowers each pixel's value by a rule on its neighbours' until none changes. A team of threads settles one tile in its
// own memory, and lists the tiles around it that could now fall for the next round. Values only fall, to the one
// state in which no rule applies, so the order of the work does not show.
#pragma once

#include "core/steps/step.hpp"

namespace tamis::detail {

/// A pixel's guide is its height.
struct LevelRule {
  template <class Word>
  TAMIS_HD static Word offer(Word guide, Word neighbour, int /*direction*/) {
    return std::max(guide, neighbour);
  }
};

/// A pixel's guide has a bit for each direction from which it may be reached.
struct StepRule {
  template <class Word>
  TAMIS_HD static Word offer(Word guide, Word neighbour, int direction) {
    return (guide >> direction & 1) != 0 && neighbour != ~Word{0} ? neighbour + 1 : ~Word{0};
  }
};

template <class Word, class Rule, int Axes>
class Settling {
  static constexpr int width = Axes == 2 ? 32 : 16;
  static constexpr int height = Axes == 2 ? 32 : 8;
  static constexpr int depth = Axes == 2 ? 1 : 8;
  static constexpr int rim = Axes - 2;  // Along z.
  static constexpr int row = width + 2;
  static constexpr int slice = row * (height + 2);
  static constexpr int framed = slice * (depth + 2 * rim);
  static constexpr int inner = width * height * depth;

 public:
  /// A team's memory. Each pass reads one copy of the values and writes the other, which is then swept along each axis.
  struct Tile {
    Word values[2][framed];
    Word guides[framed];
  };

  template <class Processor>
  Settling(Processor& processor, const Lattice& pixels, int connectivity, Word* values, const Word* guides)
      : pixels_(pixels),
        tiles_(pixels.blocks(width, height, depth)),
        connectivity_(connectivity),
        values_(values),
        guides_(guides),
        lengths_(processor.template zeros<std::uint32_t>(3)),
        listed_for_(processor.template zeros<std::uint32_t>(tiles_.count())),
        lists_(processor.call.template scratch<std::uint32_t>(2 * tiles_.count())) {}

  /// How many tiles a round has. The first has them all, and the work ends with one that has none.
  [[nodiscard]] TAMIS_HD std::uint32_t length(std::uint32_t round) const {
    return round == 0 ? tiles_.count() : atomic::load(lengths_[round % 3]);
  }

  /// `team.any(count, step)` runs a step on each index, waits, and tells whether any returned true.
  template <class Team>
  TAMIS_HD void settle(const Team& team, Tile& tile, std::uint32_t round, std::uint32_t place) const {
    if (place == 0) atomic::store(lengths_[(round + 2) % 3], 0);
    const Voxel at = tiles_.voxel(round == 0 ? place : atomic::load(list(round)[place]));
    const Voxel corner{at.x * width, at.y * height, at.z * depth, at.item};
    load(team, tile, corner);
    int passes = 0;
    for (; team.any(inner, [&](int i) { return lower(tile, passes & 1, i); }); ++passes) {
      Word* values = tile.values[~passes & 1];
      team.any(height * depth,
               [&](int i) { return sweep<width, 1, 0, 0>(values, tile.guides, Voxel{0, i % height, i / height}); });
      team.any(width * depth,
               [&](int i) { return sweep<height, 0, 1, 0>(values, tile.guides, Voxel{i % width, 0, i / width}); });
      if constexpr (Axes == 3)
        team.any(width * height,
                 [&](int i) { return sweep<depth, 0, 0, 1>(values, tile.guides, Voxel{i % width, i / width}); });
    }
    if (passes > 0) team.any(inner, [&](int i) { return store(tile, corner, i, round + 1); });
  }

 private:
  TAMIS_HD static Voxel within(int i) { return {i % width, i / width % height, i / (width * height)}; }
  TAMIS_HD static int cell_of(Voxel p) { return static_cast<int>((p.z + rim) * slice + (p.y + 1) * row + p.x + 1); }
  [[nodiscard]] TAMIS_HD std::uint32_t* list(std::uint32_t round) const { return lists_ + round % 2 * tiles_.count(); }

  template <class Team>
  TAMIS_HD void load(const Team& team, Tile& tile, Voxel corner) const {
    team.any(framed, [&](int cell) {
      const Voxel p = corner.moved(cell % row - 1, cell % slice / row - 1, cell / slice - rim);
      tile.values[0][cell] = tile.values[1][cell] =
          pixels_.contains(p) ? atomic::load(values_[pixels_.index(p)]) : ~Word{0};
      return false;
    });
    team.any(inner, [&](int i) {
      constexpr Word unreachable = std::is_same_v<Rule, LevelRule> ? ~Word{0} : 0;
      const Voxel p = corner.moved(within(i).x, within(i).y, within(i).z);
      tile.guides[cell_of(within(i))] = pixels_.contains(p) ? guides_[pixels_.index(p)] : unreachable;
      return false;
    });
  }

  TAMIS_HD bool lower(Tile& tile, int from, int i) const {
    const int cell = cell_of(within(i));
    const Word* old = tile.values[from] + cell;
    const Word guide = tile.guides[cell];
    Word least = *old;
    for (int dz = -rim; dz <= rim; ++dz) {
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          if (!is_neighbour(dx, dy, dz, connectivity_)) continue;
          least = std::min(least, Rule::offer(guide, old[dz * slice + dy * row + dx], direction_of(dx, dy, dz)));
        }
      }
    }
    tile.values[1 - from][cell] = least;
    return least != *old;
  }

  /// Carries values along one line and back, where a pass would take them one pixel.
  template <int Length, int X, int Y, int Z>
  TAMIS_HD static bool sweep(Word* values, const Word* guides, Voxel first) {
    constexpr int step = X + Y * row + Z * slice;
    values += cell_of(first);
    guides += cell_of(first);
    Word line[Length];
    Word carried = values[-step];
    for (int i = 0; i < Length; ++i)
      line[i] = carried = std::min(values[i * step], Rule::offer(guides[i * step], carried, direction_of(-X, -Y, -Z)));
    carried = values[Length * step];
    for (int i = Length - 1; i >= 0; --i)
      values[i * step] = carried = std::min(line[i], Rule::offer(guides[i * step], carried, direction_of(X, Y, Z)));
    return false;
  }

  TAMIS_HD bool store(const Tile& tile, Voxel corner, int i, std::uint32_t next_round) const {
    const Voxel local = within(i);
    const Voxel p = corner.moved(local.x, local.y, local.z);
    const Word value = tile.values[0][cell_of(local)];
    if (!pixels_.contains(p) || atomic::load(values_[pixels_.index(p)]) == value) return false;
    atomic::store(values_[pixels_.index(p)], value);
    const auto is_inside = [](std::int64_t place, int side) { return side == 1 || (place > 0 && place < side - 1); };
    if (is_inside(local.x, width) && is_inside(local.y, height) && is_inside(local.z, depth)) return false;
    return pixels_.any_neighbour(p, connectivity_, [&](Voxel q, int direction) {
      const Voxel there{q.x - corner.x, q.y - corner.y, q.z - corner.z};
      if (Lattice{width, height, depth}.contains(there)) return false;
      if (Rule::offer(guides_[pixels_.index(q)], value, 26 - direction) >= tile.values[0][cell_of(there)]) return false;
      const std::int64_t other = tiles_.index({q.x / width, q.y / height, q.z / depth, q.item});
      if (atomic::raise(listed_for_[other], next_round))
        atomic::store(list(next_round)[atomic::add(lengths_[next_round % 3], 1)], other);
      return false;
    });
  }

  Lattice pixels_;
  Lattice tiles_;
  int connectivity_;
  Word* values_;
  const Word* guides_;
  std::uint32_t* lengths_;  // Of this round's list, the next one's, and one that is being cleared.
  std::uint32_t* listed_for_;
  std::uint32_t* lists_;
};

}  // namespace tamis::detail
