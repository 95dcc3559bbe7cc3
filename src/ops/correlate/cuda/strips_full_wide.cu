#include "ops/correlate/cuda/strips.cuh"

template void tamis::detail::gpu::start_strips<false, true>(const Correlation&, const Call&);
