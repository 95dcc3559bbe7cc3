// The CPU's methods for distances. Each is a `Method::run`, and methods.cpp chooses among them.
#pragma once

#include <algorithm>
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

/// Whether `test(view)` holds for src and each output that is wanted.
bool all_images(const DistanceMap& job, auto test) {
  return std::ranges::all_of(std::initializer_list<ConstView>{job.src, job.distance, job.squared, job.nearest},
                             [&](const ConstView& view) { return view.empty() || test(view); });
}

/// With unequal spacings, a search may choose another of two sites that are equally near but for rounding errors. That
/// shows in the last place of a double, or in an integer, and the results must not depend on which way a row goes.
inline bool hides_near_ties(const DistanceMap& job) {
  const auto hides = [](const View& output) {
    return output.empty() || (is_float(output.type) && fits_f32(output.type));
  };
  return job.nearest.empty() && hides(job.distance) && hides(job.squared);
}

bool distance_in_pieces(const DistanceMap& job, Call& call);
bool distance_by_search(const DistanceMap& job, Call& call);
bool distance_general(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::cpu
