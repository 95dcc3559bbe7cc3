#pragma once

#include "core/call.hpp"

namespace tamis::detail {

/// Writes the bits `colour` on the 8-connected areas of `grades` other than 0 that have a pixel of `strong`, and 0
/// elsewhere. Each image has 1 to `max_region_pixels` pixels.
void keep_strong_chains(const ConstView& grades, double strong, const View& dst, std::uint64_t colour, Call& call);

}  // namespace tamis::detail
