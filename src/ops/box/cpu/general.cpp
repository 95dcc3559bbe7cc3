// Any type and window, in double or in 128 bits: down the columns, then along the row.
#include <algorithm>

#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/box/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// Running sums, which are exact in 128 bits.
void sum_integers(const BoxSum& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  std::vector<Int128> row(reader.samples());
  std::vector<Int128> columns(reader.samples());
  const auto add_row = [&](std::int64_t j, int sign) {
    reader.read_numbers(j, row.data());
    for (std::size_t i = 0; i < row.size(); ++i) columns[i] += sign * row[i];
  };
  const std::int64_t channels = stencil.src.channels;
  std::vector<Int128> before(reader.samples() + channels);  // The sum of the columns to the left of each.

  for (std::int64_t j = 0; j < stencil.window.height - 1; ++j) add_row(j, 1);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    add_row(y + stencil.window.height - 1, 1);
    for (std::size_t i = 0; i < columns.size(); ++i) before[i + channels] = before[i] + columns[i];
    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      const Int128 sum = before[i + stencil.window.width * channels] - before[i];
      store_quotient(stencil.result, address, sum, job.divisor, job.stencil.rounding);
    });
    add_row(y, -1);
  }
}

/// Each sum afresh, since subtracting would spread a NaN or an outlier's rounding error.
void sum_floats(const BoxSum& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  std::vector<double> row(reader.samples());
  std::vector<double> columns(reader.samples());
  std::vector<double> sums(writer.samples());
  const double scale = job.float_scale();
  const auto add = [](std::vector<double>& totals, const double* values) {
    std::transform(totals.begin(), totals.end(), values, totals.begin(), std::plus{});
  };

  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(columns, 0);
    std::ranges::fill(sums, 0);
    for (std::int64_t j = 0; j < stencil.window.height; ++j) {
      reader.read_numbers(y + j, row.data());
      for (double& sample : row) sample *= scale;
      add(columns, row.data());
    }
    for (std::int64_t i = 0; i < stencil.window.width; ++i) add(sums, &columns[i * stencil.src.channels]);
    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      store_number(stencil.result, address, sums[i] / (static_cast<double>(job.divisor) * scale), job.stencil.rounding);
    });
  }
}

}  // namespace

bool box_general(const BoxSum& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const bool floats = is_float(stencil.src.type);
  const ThreadTiling tiling{tile_width(stencil, 1024),
                            floats ? 20.0 + stencil.window.width + stencil.window.height : 30};
  for_each_tile(call, stencil, tiling,
                [&](const ThreadTile& tile) { floats ? sum_floats(job, tile) : sum_integers(job, tile); });
  return true;
}

}  // namespace tamis::detail::cpu
