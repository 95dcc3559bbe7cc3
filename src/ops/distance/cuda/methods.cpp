// Which of the GPU's methods measures distances.
#include "ops/distance/cuda/methods.hpp"

#include "cuda/divider.hpp"
#include "ops/distance/tuning.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

/// A kernel counts pixels in 31 bits.
Fit fit_narrow(const DistanceMap& job, const Call& /*call*/) {
  const std::int64_t columns = is_turned(job) ? job.src.size.height : job.src.size.width;
  return fit_if(columns <= band_height && job.region.size().area() * job.src.batch <= Divider::max_divisor,
                columns <= distance_tuning::most_narrow_columns);
}

Fit fit_tiles(const DistanceMap& job, const Call& /*call*/) {
  return fit_if(has_narrow_costs(job) && job.nearest.empty() && !is_turned(job));
}

/// The search is in floats, which must hold the costs.
Fit fit_sites(const DistanceMap& job, const Call& /*call*/) {
  const double ratio = job.spacing.y / job.spacing.x;
  return fit_if(has_short_sides(job) && ratio > 0x1p-20 && ratio < 0x1p20 && !is_turned(job));
}

}  // namespace
}  // namespace gpu

template <>
Methods<DistanceMap> cuda_methods() {
  using namespace gpu;
  static constexpr Method<DistanceMap> methods[] = {
      {"narrow", fit_narrow, distance_in_narrow_images},
      {"tiles", fit_tiles, distance_in_tiles},
      {"sites", fit_sites, distance_with_sites},
      {"anchors", nullptr, distance_by_anchors},
  };
  return methods;
}

}  // namespace tamis::detail
