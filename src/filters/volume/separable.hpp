// Weighted sums over volumes with a separable kernel: at once if a method can, else as a pass along z and a
// correlation of the slices that it gives.
#pragma once

#include "core/volume/job.hpp"
#include "ops/correlate/volume.hpp"

namespace tamis::detail {

/// For a full kernel.
void run(const OnVolumes<Correlation>& whole, Call& call);
void run(const SeparableCorrelation& job, Call& call);

/// The narrowest type for sums of `stencil`'s integers whose weights' magnitudes add up to `gain`. There is none if
/// they could outgrow 64 bits, or if a double could not stand for the sum of the border's constant. In place of `i64`,
/// which is slow, it is `f64` if that is exact to the end: for the `whole_gain` of all the passes, and their `divisor`.
std::optional<Type> type_for_exact_sums(const VolumeStencil& stencil, double gain, bool has_negative_weights,
                                        double whole_gain, std::int64_t divisor);

}  // namespace tamis::detail
