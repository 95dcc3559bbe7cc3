// The GPU's methods for linear filters.
#pragma once

#include "cuda/runtime.hpp"
#include "filters/convolve/convolve.hpp"

namespace tamis::detail::gpu {

extern const Method<Correlation> convolve_strips;
extern const Method<Correlation> convolve_light;
extern const Method<Correlation> convolve_small;
extern const Method<Correlation> convolve_factored;
extern const Method<Correlation> convolve_tensor;
extern const Method<Correlation> convolve_separable;
extern const Method<Correlation> convolve_direct;
extern const Method<Correlation> convolve_two_pass;
extern const Method<Correlation> convolve_general;

/// The methods behind a gate. The direct one hands a job that it is unable to do to the general one.
void correlate_on_tensor_cores(const Correlation& job, Call& call, Gate gate);
void correlate_fused(const Correlation& job, Call& call, Gate gate);
void correlate_direct(const Correlation& job, Call& call, Gate gate);
void correlate_general(const Correlation& job, Call& call, Gate gate);

}  // namespace tamis::detail::gpu
