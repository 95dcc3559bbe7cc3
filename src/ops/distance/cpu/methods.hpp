// The CPU's methods for distances. Each is a `Method::run`, and methods.cpp chooses between them.
#pragma once

#include <functional>

#include "cpu/parallel.hpp"
#include "ops/distance/cpu/columns.hpp"

namespace tamis::detail::cpu {

/// `band` is in src's coordinates and as wide as the region. `others` has the pixels that are not sites if the map is
/// signed, and is null if not.
using StripeWork = std::function<void(const ThreadTile& band, const Columns& sites, const Columns* others)>;

/// Finds each image's columns, then covers its region with bands. `cycles` is for one pixel, roughly.
void for_each_stripe(const DistanceMap& job, Call& call, double cycles, const StripeWork& work);

bool distance_by_search(const DistanceMap& job, Call& call);
bool distance_general(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::cpu
