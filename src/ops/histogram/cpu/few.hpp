// Otsu's method on small planes, where only the bins that have samples are looked at.
#pragma once

#include "cpu/processor.hpp"
#include "ops/histogram/split.hpp"

namespace tamis::detail::cpu {

/// One thread takes a whole plane, and scores its splits in 64 bits. A larger one is worth sharing.
inline constexpr std::int64_t most_few_samples = 1 << 16;

/// Each plane's best split, in scratch.
const Split* split_few(Processor& processor, const Planes& planes);

}  // namespace tamis::detail::cpu
