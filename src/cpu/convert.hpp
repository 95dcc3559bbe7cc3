// From rows of samples to the lanes that kernels compute with.
#pragma once

#include "cpu/row_reader.hpp"

namespace tamis::detail::cpu {

/// A padded row as `lanes`, which are the samples' own type, a float, or a wider integer of up to 32 bits. Lanes of u16
/// wrap around. It overruns `out`.
void read_as(Type lanes, const RowReader& reader, std::int64_t row, std::byte* out);

/// A padded row of integers, each as `digits` doubles of 16 or 32 bits, lowest first. Only the highest has a sign. Sums
/// of those stay exact where the samples' own would not. It overruns `out`.
void read_digits(int digits, const RowReader& reader, std::int64_t row, std::byte* out);

/// Multiplies f32 or f64 lanes by `factor`, in place and overrunning.
void scale_row(Type lanes, std::byte* row, std::int64_t count, double factor);

}  // namespace tamis::detail::cpu
