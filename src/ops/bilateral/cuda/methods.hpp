// The GPU's methods for the bilateral filter. methods.cpp chooses among them.
#pragma once

#include "core/steps/absent.hpp"
#include "ops/bilateral/op.hpp"

namespace tamis::detail::gpu {

/// The fast kernels look for missing samples only once those are floats or doubles.
inline bool doubles_tell_the_missing(const BilateralMean& job) {
  return double_identifies(job.stencil.src.type, job.absence.is_missing.value);
}

Fit fit_tiled(const BilateralMean& job, const Call& call);
bool bilateral_in_tiles(const BilateralMean& job, Call& call);

Fit fit_direct(const BilateralMean& job, const Call& call);
bool bilateral_directly(const BilateralMean& job, Call& call);

bool bilateral_general(const BilateralMean& job, Call& call);

}  // namespace tamis::detail::gpu
