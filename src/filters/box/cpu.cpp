// The CPU's methods for box filters. Both sum down the columns, then along the row.
#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/convert.hpp"
#include "cpu/quotient.hpp"
#include "cpu/simd.hpp"
#include "cpu/window.hpp"
#include "filters/box/box.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// With the narrowest lanes that hold the sums.
Division division_for(const BoxSum& job) {
  const Type input = job.stencil.src.type;
  Division division{Type::f64, job.stencil.dst.type, job.divisor, job.rounding};
  if (is_float(input)) {
    if (input == Type::f32 && is_tuned(division.output)) division.sums = Type::f32;
    division.scale = job.float_scale();
    return division;
  }
  const auto [low, high] = limits_of(input);
  division.largest_sum = std::max(-low, high) * job.stencil.window.area();
  division.in_range = division.output == input && job.divisor == job.stencil.window.area();
  if (is_tuned(input) && division.largest_sum < largest_i32_sum) division.sums = Type::i32;
  if (input == Type::u8 && division.fits_16_bits()) division.sums = Type::u16;
  return division;
}

Fit blocks_fit(const BoxSum& job, const Call& call) {
  const Division division = division_for(job);
  return fit_if(has_simd() && division.largest_sum < 0x1p53 &&
                WindowReduction(job.stencil, {}, Operation::sum, division.sums).tiling().fits(call));
}

template <class T>
void scale_row(const std::byte* in, std::byte* out, std::int64_t count, T scale) {
  const auto* samples = reinterpret_cast<const T*>(in);
  std::transform(samples, samples + count, reinterpret_cast<T*>(out), [scale](T sample) { return sample * scale; });
}

void read_lanes(const Division& division, const Source& source, std::int64_t row, std::byte* lanes) {
  if (division.sums == Type::f32)
    return scale_row(source.row(row), lanes, source.samples(), static_cast<float>(division.scale));
  read_as(division.sums, source, row, lanes);
  if (division.scale != 1) scale_row(lanes, lanes, source.samples(), division.scale);
}

void blocks(const BoxSum& job, Call& call) {
  const Division division = division_for(job);
  const WindowReduction window(job.stencil, {}, Operation::sum, division.sums);
  for_each_tile(call, job.stencil, window.tiling(), [&](const Tile& tile) {
    const Source source(job.stencil, tile);
    const Sink sink(job.stencil, tile);
    window.run(
        tile, [&](std::int64_t j, std::byte* lanes) { read_lanes(division, source, j, lanes); },
        [&](std::int64_t y, std::byte* sums) { division.write(sums, sink, y); });
  });
}

/// Running sums, which are exact in 64 bits.
void sum_integers(const BoxSum& job, const Tile& tile) {
  const Stencil& stencil = job.stencil;
  const Source source(stencil, tile);
  const Sink sink(stencil, tile);
  std::vector<double> row(source.samples());
  std::vector<std::int64_t> columns(source.samples());
  const auto add_row = [&](std::int64_t j, int sign) {
    source.read_numbers(j, row.data());
    for (std::size_t i = 0; i < row.size(); ++i) columns[i] += sign * static_cast<std::int64_t>(row[i]);
  };
  const std::int64_t channels = stencil.src.channels;
  std::vector<Int128> before(source.samples() + channels);  // The sum of the columns to the left of each.

  for (std::int64_t j = 0; j < stencil.window.height - 1; ++j) add_row(j, 1);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    add_row(y + stencil.window.height - 1, 1);
    for (std::size_t i = 0; i < columns.size(); ++i) before[i + channels] = before[i] + columns[i];
    sink.for_each_sample(y, [&](std::int64_t i, void* address) {
      const Int128 sum = before[i + stencil.window.width * channels] - before[i];
      store_quotient(stencil.dst.type, address, sum, job.divisor, job.rounding);
    });
    add_row(y, -1);
  }
}

/// Each sum afresh, since subtracting would spread a NaN or an outlier's rounding error.
void sum_floats(const BoxSum& job, const Tile& tile) {
  const Stencil& stencil = job.stencil;
  const Source source(stencil, tile);
  const Sink sink(stencil, tile);
  std::vector<double> row(source.samples());
  std::vector<double> columns(source.samples());
  std::vector<double> sums(sink.samples());
  const double scale = job.float_scale();
  const auto add = [](std::vector<double>& totals, const double* values) {
    std::transform(totals.begin(), totals.end(), values, totals.begin(), std::plus{});
  };

  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(columns, 0);
    std::ranges::fill(sums, 0);
    for (std::int64_t j = 0; j < stencil.window.height; ++j) {
      source.read_numbers(y + j, row.data());
      for (double& sample : row) sample *= scale;
      add(columns, row.data());
    }
    for (std::int64_t i = 0; i < stencil.window.width; ++i) add(sums, &columns[i * stencil.src.channels]);
    sink.for_each_sample(y, [&](std::int64_t i, void* address) {
      store_number(stencil.dst.type, address, sums[i] / (static_cast<double>(job.divisor) * scale), job.rounding);
    });
  }
}

void general(const BoxSum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const bool floats = is_float(stencil.src.type);
  const Tiling tiling{tile_width(stencil, 1024), floats ? 20.0 + stencil.window.width + stencil.window.height : 30};
  for_each_tile(call, stencil, tiling,
                [&](const Tile& tile) { floats ? sum_floats(job, tile) : sum_integers(job, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<BoxSum> cpu_methods() {
  static constexpr Method<BoxSum> methods[] = {{"blocks", cpu::blocks_fit, cpu::blocks},
                                               {"general", nullptr, cpu::general}};
  return methods;
}

}  // namespace tamis::detail
