#include "numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tamis::cli {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

template <class Integer>
void load_integers(ConstView src, std::vector<long double>& numbers) {
  numbers.clear();
  for (std::int64_t y = 0; y < src.size.height; ++y) {
    const auto* row = src.row<Integer>(y);
    numbers.insert(numbers.end(), row, row + src.size.width * src.channels);
  }
}

template <class Integer>
void store_integers(const long double* numbers, View dst, Rounding rounding) {
  using Limits = std::numeric_limits<Integer>;
  const auto to_sample = [rounding](long double number) {
    const auto in_range = std::clamp<long double>(std::isnan(number) ? 0 : number, Limits::min(), Limits::max());
    return static_cast<Integer>(rounding == Rounding::nearest_even ? std::rint(in_range) : in_range);
  };
  const std::int64_t count = dst.size.width * dst.channels;
  for (std::int64_t y = 0; y < dst.size.height; ++y, numbers += count) {
    std::transform(numbers, numbers + count, dst.row<Integer>(y), to_sample);
  }
}

}  // namespace

double as_sample(double value, Type type) {
  Image sample(type, {1, 1});
  const View number = host_view(&value, {1, 1});
  scale(number, sample);
  scale(sample, number);
  return value;
}

bool holds(Type type, double value) {
  const double sample = as_sample(value, type);
  return is_float(type) ? std::isfinite(sample) == std::isfinite(value) : sample == value;
}

// `scale` may differ from a 1x1 filter in the last place, and `convert` keeps its bits.
void recast(ConstView src, View dst, double factor, const ConvolveOptions& options, const Execution& execution) {
  correlate(src, dst, Kernel{{factor}}, options, execution);
}

void load(ConstView src, std::vector<double>& numbers, const Execution& execution) {
  numbers.resize(src.size.area() * src.channels);
  recast(src, host_view(numbers.data(), src.size, 0, src.channels), 1, {}, execution);
}

void load(ConstView src, std::vector<long double>& numbers, const Execution& /*execution*/) {
  src.type == Type::i64 ? load_integers<std::int64_t>(src, numbers) : load_integers<std::uint64_t>(src, numbers);
}

void store(const std::vector<double>& numbers, View dst, Rounding rounding, const Execution& execution) {
  recast(host_view(numbers.data(), dst.size, 0, dst.channels), dst, 1, {.rounding = rounding}, execution);
}

void store(const std::vector<long double>& numbers, View dst, Rounding rounding, const Execution& execution) {
  if (dst.type == Type::i64) return store_integers<std::int64_t>(numbers.data(), dst, rounding);
  if (dst.type == Type::u64) return store_integers<std::uint64_t>(numbers.data(), dst, rounding);
  store(std::vector<double>(numbers.begin(), numbers.end()), dst, rounding, execution);
}

}  // namespace tamis::cli
