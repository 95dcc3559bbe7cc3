// Which of the GPU's methods measures distances.
#include "ops/distance/cuda/methods.hpp"

namespace tamis::detail {

template <>
Methods<DistanceMap> cuda_methods() {
  using namespace gpu;
  static constexpr Method<DistanceMap> methods[] = {
      {"anchors", nullptr, distance_by_anchors},
  };
  return methods;
}

}  // namespace tamis::detail
