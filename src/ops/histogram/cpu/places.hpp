// The bins of many samples at once.
#pragma once

#include "cpu/epilogue.hpp"
#include "ops/histogram/bins.hpp"

namespace tamis::detail::cpu {

/// One more than the bin of each of `count` samples, or 0 for none. It needs SIMD, and may fill all of `places`.
void find_places(const Bins::Edges& edges, Type type, const void* samples, int count, std::int32_t (&places)[stretch]);

}  // namespace tamis::detail::cpu
