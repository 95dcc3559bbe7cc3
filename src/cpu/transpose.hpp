#pragma once

#include <cstddef>
#include <cstdint>

namespace tamis::detail::cpu {

/// Element j of `in`'s row i becomes element i of `out`'s row j. Strides are in bytes, and nothing is overrun.
struct Transposition {
  const std::byte* in;
  std::ptrdiff_t in_stride;
  std::byte* out;
  std::ptrdiff_t out_stride;
  std::int64_t rows;  ///< Of `in`, as are the columns.
  std::int64_t columns;
  std::int64_t element_bytes;
  std::int64_t copied_bytes = element_bytes;  ///< The rest of each element of `out` is left as it is.
};

inline constexpr std::int64_t transposed_square_bytes = 16;

/// In registers for whole elements of 1, 2, 4 or 8 bytes, in a matrix of at least such a square.
void transpose(const Transposition& matrix);

}  // namespace tamis::detail::cpu
