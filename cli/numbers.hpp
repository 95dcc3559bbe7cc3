// Between samples of any type and the numbers that the command line computes with.
#pragma once

#include <vector>

#include "tamis/io.hpp"
#include "tamis/tamis.hpp"

namespace tamis::cli {

/// Whether a `double` cannot hold every sample of `type`. A `long double` can.
constexpr bool is_wide_integer(Type type) { return type == Type::i64 || type == Type::u64; }

/// `value`, rounded and saturated to `type`.
double as_sample(double value, Type type);

/// Whether `value` is a sample of `type` or, for a float, within its range.
bool holds(Type type, double value);

/// In a `double`, which no size overflows.
inline double bytes_of(const io::RawLayout& layout) {
  return static_cast<double>(layout.size.width) * layout.size.height * layout.channels * layout.batch *
         size_of(layout.type);
}

/// Scales, rounds and saturates, on any device. A whole `factor` that fits `i32` is exact on integers.
void recast(ConstView src, View dst, double factor, const ConvolveOptions& options, const Execution& execution);

/// Makes `numbers` the samples of one host image, row after row. `long double`s are for wide integers only.
void load(ConstView src, std::vector<double>& numbers, const Execution& execution);
void load(ConstView src, std::vector<long double>& numbers, const Execution& execution);

/// The way back, to any type, rounded and saturated.
void store(const std::vector<double>& numbers, View dst, Rounding rounding, const Execution& execution);
void store(const std::vector<long double>& numbers, View dst, Rounding rounding, const Execution& execution);

}  // namespace tamis::cli
