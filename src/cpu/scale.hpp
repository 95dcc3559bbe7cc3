// `Epilogue::scale` between the common sample types, with its doubles in registers from the load to the store.
#pragma once

#include "core/stencil.hpp"

namespace tamis::detail::cpu {

/// Does `finish_row` for as many of the first samples as fill vectors, and returns how many that was. It is 0 for any
/// other stencil.
std::int64_t scale_leading(const Stencil& stencil, const std::byte* results, std::byte* out, std::int64_t count);

}  // namespace tamis::detail::cpu
