// Floods a terrain from sources. A pixel's level is the least, over paths to it, of the greatest of the level at which
// the path's source starts and the heights along it. Reconstruction by erosion is just that.
#pragma once

#include "core/steps/step.hpp"
#include "core/steps/terrain.hpp"

namespace tamis::detail {

/// The ordinal of the least sample that is less than `drop` below another. `drop` is finite and positive.
TAMIS_HD inline std::uint64_t ordinal_within(const OrdinalView& image, std::uint64_t ordinal, double drop) {
  const Type type = image.view.front.type;
  if (!is_float(type))
    return drop >= 0x1p64 ? 0 : ordinal - std::min(ordinal, to_sample<std::uint64_t>(ceil(drop)) - 1);
  const double top = image.number(ordinal);
  if (fabs(top) == HUGE_VAL) return ordinal;
  const double bound = top - drop;
  const bool rounded_up = fabs(top) > drop ? top - bound < drop : top < bound + drop;
  const std::uint64_t nearest = bits_of(type, bound);
  const double value = number_of(type, nearest);
  return image.ordinals(nearest) + (value > bound || (value == bound && rounded_up) ? 0 : 1);
}

/// At most `max_region_pixels` in all. Heights and levels are ordinals, in words of at least a sample's size.
struct Flooding {
  enum class Goal : std::uint8_t {
    levels,   ///< Every pixel is a source, at the level of `markers`. dst gets the levels.
    shaving,  ///< The same, upside down, from just less than `drop` below the terrain itself.
    basins,   ///< The markers that are not 0 are sources, and dst gets the watershed.
  };

  [[nodiscard]] bool needs_wide_words() const {
    return size_of(terrain.heights.view.front.type) == 8 || size_of(dst.front.type) == 8;
  }
  [[nodiscard]] TAMIS_HD bool is_wall(Voxel p) const { return terrain.is_wall(p) || markers.is_nan(p); }
  [[nodiscard]] TAMIS_HD std::uint64_t turned(std::uint64_t ordinal) const {
    return upside_down ? ordinal ^ terrain.heights.ordinals.last : ordinal;
  }
  [[nodiscard]] TAMIS_HD std::uint64_t height(Voxel p) const { return turned(terrain.heights(p)); }

  /// A pixel's height and its level before the flood. A wall has the greatest of each, so it passes nothing on.
  template <class Word>
  TAMIS_HD void load(Voxel p, Word& ground, Word& level) const {
    ground = level = ~Word{0};
    if (is_wall(p)) return;
    ground = height(p);
    if (goal == Goal::levels) level = std::max<Word>(ground, turned(markers(p)));
    if (goal == Goal::shaving) level = turned(ordinal_within(terrain.heights, turned(ground), drop));
    if (goal == Goal::basins && !markers.is_zero(p)) level = ground;
  }

  TAMIS_HD void store(Voxel p, std::uint64_t level) const {
    const Ordinals<>& ordinals = terrain.heights.ordinals;
    set_bits_at(dst, p, ordinals.bits(is_wall(p) ? ordinals.last : turned(level)));
  }

  Lattice pixels;
  Terrain terrain;
  int connectivity = 1;
  bool upside_down = false;
  Goal goal = Goal::levels;
  OrdinalView markers = {};
  double drop = 0;
  volume::View dst;
};

template <>
Methods<Flooding> cpu_methods();
template <>
Methods<Flooding> cuda_methods();

}  // namespace tamis::detail
