// Any type and weights: a row of sums at a time, in double or in 128 bits.
#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/correlate/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

void add_product(double& sum, double weight, double value) { sum += weight * value; }
void add_product(Int128& sum, double weight, Int128 value) { sum += static_cast<std::int32_t>(weight) * value; }
void add_product(WideSum& sum, double weight, Int128 value) { sum.add(value, static_cast<std::int32_t>(weight)); }

template <class Sum, class Number>
void add_scaled(std::vector<Sum>& sums, double weight, const Number* values) {
  for (std::size_t i = 0; i < sums.size(); ++i) add_product(sums[i], weight, values[i]);
}

/// A `Number` holds the samples and a separable kernel's first pass, and a `Sum` the whole.
template <class Number, class Sum>
void correlate_tile(const Correlation& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const int channels = stencil.src.channels;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  std::vector<Number> row(reader.samples());
  std::vector<Number> columns(job.separable() ? reader.samples() : 0);
  std::vector<Sum> sums(writer.samples());

  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(columns, 0);
    std::ranges::fill(sums, Sum{});
    const auto add_taps = [&](int j, const auto& values) {
      for (int i = 0; i < job.weights.width; ++i)
        add_scaled(sums, job.weights.number(i, j), &values[std::int64_t{i} * channels]);
    };
    for (int j = 0; j < stencil.window.height; ++j) {
      reader.read_numbers(y * reader.step() + j, row.data());
      job.separable() ? add_scaled(columns, job.along_y.number(j), row.data()) : add_taps(j, row);
    }
    if (job.separable()) add_taps(0, columns);

    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      if constexpr (std::is_same_v<Sum, WideSum>) {
        sums[i].store(stencil.result, address, job.divisor, stencil.rounding);
      } else if (job.exact()) {
        store_quotient(stencil.result, address, static_cast<Int128>(sums[i]), job.divisor, stencil.rounding);
      } else {
        const double quotient = static_cast<double>(sums[i]) / static_cast<double>(job.divisor);
        store_number(stencil.result, address, quotient, stencil.rounding);
      }
    });
  }
}

}  // namespace

bool correlate_general(const Correlation& job, Call& call) {
  const double largest = job.exact() ? largest_sum(job) : 0;
  const auto correlate = largest < 0x1p52    ? correlate_tile<double, double>
                         : largest < 0x1p126 ? correlate_tile<Int128, Int128>
                                             : correlate_tile<Int128, WideSum>;
  const ThreadTiling tiling{tile_width(job.stencil, 1024), 20.0 + job.weights.count() + job.stencil.window.height};
  for_each_tile(call, job.stencil, tiling, [&](const ThreadTile& tile) { correlate(job, tile); });
  return true;
}

double largest_sum(const Correlation& job) {
  const auto [low, high] = limits_of(job.stencil.src.type);
  return std::max(-low, high) * job.weights.magnitude() * job.along_y.magnitude();
}

}  // namespace tamis::detail::cpu
