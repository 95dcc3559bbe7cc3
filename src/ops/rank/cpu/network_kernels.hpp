// Selection networks across SIMD lanes, which are neighbouring samples' keys.
#pragma once

#include "ops/rank/cpu/program.hpp"

namespace tamis::detail::cpu {

inline constexpr int unrolled_height = 4;

/// `unrolled_height` rows of medians, from padded rows whose pixels are `pixel` bytes apart. `out` is as for a
/// `SelectBand`. Overruns every row.
using Unrolled = void (*)(const std::byte* const* in, std::int64_t pixel, std::byte* const* out, std::int64_t bytes);

/// Null if no network is compiled for this side.
Unrolled unrolled_median(Type lanes, int side);

/// One row of the middles of an odd number of rows, and unless `next` is null, of the keys that follow them in order.
/// Overruns every row.
struct MiddleKernel {
  int inputs = 0;
  void (*run)(const std::byte* const* in, std::byte* middles, std::byte* next, std::int64_t bytes) = nullptr;
};

/// The least that can find those ranks among `count` keys, if the rest of its inputs sort before or after them all. It
/// has no inputs if there is none.
MiddleKernel middle_kernel(Type lanes, int count, Ranks ranks);

/// As `Unrolled`, for both middles of the samples present, whose keys are below the greatest.
using SelectMiddles = void (*)(const std::byte* const* in, std::int64_t pixel, std::byte* const* out,
                               std::int64_t bytes, bool are_floats);

/// One row of those by a `MiddleKernel`.
using BalanceHoles = void (*)(MiddleKernel kernel, const std::byte* const* in, std::byte* low, std::byte* high,
                              std::int64_t bytes, bool are_floats);

/// `in` has a row for each of the program's loads. `out` is as for a `SelectBand`.
using Interpreter = void (*)(const Program& program, const std::byte* const* in, std::byte* slots,
                             std::byte* const* out, std::int64_t bytes);

Interpreter interpreter(Type lanes);

}  // namespace tamis::detail::cpu
