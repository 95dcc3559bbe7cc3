// Which of the GPU's methods measures distances in volumes.
#include "ops/volume_distance/cuda/methods.hpp"

namespace tamis::detail {

template <>
Methods<VolumeDistanceMap> cuda_methods() {
  using namespace gpu;
  static constexpr Method<VolumeDistanceMap> methods[] = {
      {"search", [](const VolumeDistanceMap& job, const Call&) { return fit_if(is_searchable(job)); },
       distance_by_search},
      {"general", nullptr, distance_by_envelopes},
  };
  return methods;
}

}  // namespace tamis::detail
