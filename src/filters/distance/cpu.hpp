#pragma once

#include <functional>

#include "cpu/parallel.hpp"
#include "filters/distance/cpu_columns.hpp"

namespace tamis::detail::cpu {

/// `band` is in src's coordinates and as wide as the region. `others` has the pixels that are not sites if the map is
/// signed, and is null if not.
using BandWork = std::function<void(const Tile& band, const Columns& sites, const Columns* others)>;

/// Finds each image's columns, then covers its region with bands. `cycles` is for one pixel, roughly.
void for_each_band(const DistanceMap& job, Call& call, double cycles, const BandWork& work);

Fit search_fit(const DistanceMap& job, const Call& call);
void search(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::cpu
