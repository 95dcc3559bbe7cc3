// Finds connected areas, and numbers them or chooses among them.
#pragma once

#include <variant>

#include "core/steps/labels.hpp"
#include "core/steps/terrain.hpp"
#include "tamis/regions.hpp"

namespace tamis::detail {

/// The pixels whose every channel is in `range`, or those that are not.
struct Members {
  volume::ConstView src;
  Range range = {0, 0};
  bool outside = true;
  /// If set, each channel has one of these instead. The last goes for any further channels too.
  std::optional<std::array<Range, 4>> channel_ranges = {};
  bool relative = false;  ///< Those hold 0, and are of differences from the samples at the choice's seed.
};

/// Writes `colour` on the chosen areas, and elsewhere `backdrop`'s pixels, or 0 if that is empty.
struct Choice {
  enum class Areas : std::uint8_t { all, on_edge, off_edge, at_seed, touched, untouched };

  volume::View dst;
  Areas areas = Areas::all;
  volume::Point seed = {};
  Members marks = {};                        ///< The pixels that touch an area by lying in it.
  std::int64_t max_area = INT64_MAX;         ///< Only for `all` and `off_edge`.
  bool with_the_rest = false;                ///< Also choose the pixels that are in no area.
  std::array<std::uint64_t, 4> colour = {};  ///< The channels' bits. The last goes for any further channels too.
  volume::ConstView backdrop = {};           ///< It may be dst itself.
};

/// The areas are the plateaus of the members' src that have no higher neighbour. Writes 1 at the highest pixel of the
/// terrain in each, or the first of those, unless a better one is nearer than `min_distance`.
struct Summits {
  volume::View dst;
  Terrain terrain;
  double min_distance = 0;
  volume::Spacing spacing = {};
};

/// Writes the index of each area's first pixel in its image, and all ones elsewhere.
struct FirstPixels {
  volume::View dst;
};

/// At most `max_region_pixels` in all.
struct Components {
  Lattice pixels;
  Members members;
  int connectivity = 1;
  bool by_value = false;
  std::variant<Labels, FirstPixels, Choice, Summits> goal;
};

template <>
Methods<Components> cpu_methods();
template <>
Methods<Components> cuda_methods();

}  // namespace tamis::detail
