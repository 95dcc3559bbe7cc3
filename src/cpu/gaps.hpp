// Finds the missing samples of a row by their bits, and marks them in another row. Nothing here overruns.
#pragma once

#include "core/absence.hpp"
#include "cpu/row_reader.hpp"

namespace tamis::detail::cpu {

/// Some samples, `step` apart.
struct SampleRow {
  Type type;
  const std::byte* first;
  std::int64_t count;
  int step = 1;
};

/// Gives each of `marked`, which has the type `type`, the value with `bits` if its like in `samples` is missing.
void mark_missing(const SampleRow& samples, const MissingTest& is_missing, Type type, std::uint64_t bits,
                  std::byte* marked);

/// `lanes` has one of the reader's rows as f32 or f64, in `planes` that start `plane_bytes` apart: one, or one for each
/// channel. Those that are missing, or beyond an `ignore` border, become `absent`.
void mark_absent(const RowReader& reader, std::int64_t row, int channels, const MissingTest& is_missing, Type type,
                 std::byte* lanes, int planes = 1, std::ptrdiff_t plane_bytes = 0);

}  // namespace tamis::detail::cpu
