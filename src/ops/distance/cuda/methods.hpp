// The GPU's method for distances, which is a `Method::run`.
#pragma once

#include "cuda/runtime.hpp"
#include "ops/distance/op.hpp"

namespace tamis::detail::gpu {

bool distance_by_anchors(const DistanceMap& job, Call& call);

}  // namespace tamis::detail::gpu
