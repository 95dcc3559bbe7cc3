// Exact sums over volumes of 64-bit integers, for which no type has room between two passes. Each half of the samples
// is summed apart, as doubles, by whatever methods those have.
#pragma once

#include "core/volume/chain.hpp"

namespace tamis::detail {

/// `sum(half)` runs the job, with no divisor, on a stencil of f64. The magnitudes of its whole weights add up to
/// `magnitude`. False, with nothing done, unless the samples are 64-bit integers and the sums of their halves exact.
bool run_by_halves(const VolumeStencil& stencil, double magnitude, std::int64_t divisor, Call& call,
                   const std::function<void(const VolumeStencil& half)>& sum);

/// That of whole weights, or infinity for others and for those on the GPU.
double whole_magnitude(const Cells& weights);

}  // namespace tamis::detail
