// The loops of grey morphology: add a height, and keep the extreme.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/types.hpp"

namespace tamis::detail::cpu {

struct GreyCell {
  std::int64_t offset;  ///< In bytes, along a row of lanes.
  std::byte height[8];  ///< A lane.
};

/// The set cells in one row of a mask.
using GreyRow = std::vector<GreyCell>;

/// out[i] = the least or greatest of `start` and of in[j][i + offset] + height, over the cells of each row j of `mask`.
/// Overruns every row.
using GreyExtremum = void (*)(std::span<const GreyRow> mask, const std::byte* const* in, double start, std::byte* out,
                              std::int64_t bytes);

/// For lanes of i16, i32, f32 or f64. Only a `careful` one, which is slower, takes a NaN or -0.
GreyExtremum grey_extremum(Type lanes, bool maximum, bool careful);

/// Whether f32 or f64 lanes hold a NaN, -0, or the value `also`.
bool needs_care(Type lanes, const std::byte* row, std::int64_t count, double also);

/// Whether any is finite, and so large that a double may not hold it or its sum with a height.
bool outgrows_doubles(const double* row, std::int64_t count);

}  // namespace tamis::detail::cpu
