// The mean of the two middle samples, a row at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tamis/types.hpp"

namespace tamis::detail::cpu {

/// Replaces each sample of `low` with its `mean_of` with that of `high`.
void take_means(Type type, std::byte* low, const std::byte* high, std::int64_t count, Rounding rounding);

}  // namespace tamis::detail::cpu
