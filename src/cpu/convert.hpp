// From rows of samples to the lanes that kernels compute with.
#pragma once

#include "cpu/row_reader.hpp"

namespace tamis::detail::cpu {

/// Overruns both rows.
using Convert = void (*)(const std::byte* in, std::byte* out, std::int64_t count);

/// From u8 to u16, and from u8, u16 or i16 to i32 or f32.
Convert widener(Type from, Type to);

/// A padded row as `lanes`: the samples' own type, one that `widener` offers, or f64.
inline void read_as(Type lanes, const RowReader& reader, std::int64_t row, std::byte* out) {
  if (lanes == reader.type()) return reader.read(row, out);
  if (lanes == Type::f64) return reader.read_numbers(row, reinterpret_cast<double*>(out));
  widener(reader.type(), lanes)(reader.row(row), out, reader.samples());
}

/// Turns f32 into i32 of the same order, with -0 below +0 and a NaN as `nan_key`. Returns whether there was a NaN,
/// counting those in the overrun.
bool to_ordered(const std::byte* in, std::byte* out, std::int64_t count, std::int32_t nan_key);

/// The way back, in place. Either end of the range of i32 gives a NaN.
void from_ordered(std::byte* row, std::int64_t count);

}  // namespace tamis::detail::cpu
