// The CPU's epilogues and conversions between sample types, a row at a time. Nothing here overruns a row.
#pragma once

#include "core/result_types.hpp"
#include "core/stencil.hpp"

namespace tamis::detail::cpu {

/// Samples go through the stack this many at a time, which stay in the first-level cache.
inline constexpr std::int64_t stretch = 512;

/// f16 and bf16, which the CPU computes with as f32.
constexpr bool is_short_float(Type type) { return is_float(type) && size_of(type) == 2; }

/// Whether both are integers, and `wide` is a larger one that holds every sample of `type`.
constexpr bool widens(Type type, Type wide) {
  return !is_float(type) && !is_float(wide) && size_of(wide) > size_of(type) && common_type(type, wide) == wide;
}

/// For results that lie among the samples, which are quicker to compute in src's own type and to widen in the store.
inline Stencil with_narrow_result(Stencil stencil) {
  const Type type = stencil.src.type;
  if (stencil.has_plain_store() && type != Type::boolean && widens(type, stencil.result)) stencil.result = type;
  return stencil;
}

/// Turns `count` of a stencil's results into dst's samples. `others` are those of the epilogue's other image, if it has
/// one. `out` may be either input.
void finish_row(const Stencil& stencil, const std::byte* results, const std::byte* others, std::byte* out,
                std::int64_t count);

/// Rounds and saturates, by way of a float if that loses nothing and else of a double.
void convert_row(Type from, const void* in, Type to, void* out, std::int64_t count,
                 Rounding rounding = Rounding::nearest_even);

}  // namespace tamis::detail::cpu
