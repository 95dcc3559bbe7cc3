// The CPU's epilogues and conversions between sample types, a row at a time. Nothing here overruns a row.
#pragma once

#include "core/stencil.hpp"

namespace tamis::detail::cpu {

/// Turns `count` of a stencil's results into dst's samples. `others` are those of the epilogue's other image, if it has
/// one. `out` may be either input.
void finish_row(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
                std::int64_t count);

/// Rounds and saturates, by way of a float if that loses nothing and else of a double.
void convert_row(Type from, const void* in, Type to, void* out, std::int64_t count,
                 Rounding rounding = Rounding::nearest_even);

}  // namespace tamis::detail::cpu
