// Which of the GPU's methods measures distances.
#include "ops/distance/cuda/methods.hpp"

namespace tamis::detail {
namespace gpu {
namespace {

Fit fit_tiles(const DistanceMap& job, const Call& /*call*/) {
  return fit_if(has_narrow_costs(job) && job.nearest.empty() && !is_turned(job));
}

}  // namespace
}  // namespace gpu

template <>
Methods<DistanceMap> cuda_methods() {
  using namespace gpu;
  static constexpr Method<DistanceMap> methods[] = {
      {"tiles", fit_tiles, distance_in_tiles},
      {"anchors", nullptr, distance_by_anchors},
  };
  return methods;
}

}  // namespace tamis::detail
