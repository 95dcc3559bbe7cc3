// The CPU's methods for distances. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include <functional>

#include "cpu/parallel.hpp"
#include "ops/distance/cpu/columns.hpp"

namespace tamis::detail::cpu {

/// Calls `work(item, call)` for each image of the batch. Small ones are shared among threads, each with a call of its
/// own.
void for_each_image(const DistanceMap& job, Call& call, const std::function<void(std::int64_t item, Call&)>& work);

/// `band` is in src's coordinates and as wide as the region. `others` has the pixels that are not sites if the map is
/// signed, and is null if not.
using StripeWork = std::function<void(const ThreadTile& band, const Columns& sites, const Columns* others)>;

/// Finds each image's columns, then covers its region with bands. `cycles` is for one pixel, roughly.
void for_each_stripe(const DistanceMap& job, Call& call, double cycles, const StripeWork& work);

/// Whether every squared distance, in pixels, fits an `int32_t`.
inline bool has_small_squares(const DistanceMap& job) {
  const auto [width, height] = job.src.size;
  return width * width + height * height < INT32_MAX;
}

bool distance_along_a_line(const DistanceMap& job, Call& call);
bool distance_by_search(const DistanceMap& job, Call& call);
bool distance_general(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::cpu
