// Order statistics where samples may be missing. Without any, these just run the plain job.
#pragma once

#include "filters/missing/holes.hpp"
#include "ops/rank/op.hpp"

namespace tamis::detail {

void run_on_present(const Ranking& job, StencilCall& call);
void run_on_present(const OnVolumes<Ranking>& job, VolumeStencilCall& call);

}  // namespace tamis::detail
