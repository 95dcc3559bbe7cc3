// Any type and mask, grey ones too: a row of minima at a time, in double or in 128 bits.
#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/extrema/by_cells.hpp"
#include "ops/extrema/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// The two orders of comparing disagree only for zeros of either sign and for NaN, and then the union of their bits
/// is -0 or a NaN. With no branch, this vectorises.
double lesser(double a, double b) {
  return bits_as<double>(bits_as<std::uint64_t>(a < b ? a : b) | bits_as<std::uint64_t>(b < a ? b : a));
}

Int128 lesser(Int128 a, Int128 b) { return std::min(a, b); }

template <class Number>
void lower_to(Number* least, const Number* values, std::int64_t count) {
  std::transform(least, least + count, values, least, [](Number a, Number b) { return lesser(a, b); });
}

/// A maximum is minus the minimum of the negated samples.
template <class Number>
void extremum_tile(const Extremum& job, const ThreadTile& tile) {
  const Stencil& stencil = job.stencil;
  const std::int64_t channels = stencil.src.channels;
  constexpr Number none = std::is_same_v<Number, double> ? HUGE_VAL : 0x1p100;
  const Number sign = job.maximum ? -1 : 1;
  const bool separable = !job.mask && !job.heights;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  std::vector<Number> row(reader.samples());
  std::vector<Number> columns(reader.samples());
  std::vector<Number> least(writer.samples());

  const auto take_grey_cell = [&](int i, int j, std::int64_t y) {
    const auto [first, last] = reader.counted(y * reader.step() + j);
    const std::int64_t begin = std::max<std::int64_t>(first - i, 0);
    const std::int64_t end = std::min(last - i, tile.width);
    const auto height = static_cast<Number>(job.height_sign * job.heights.number(i, j));
    for (std::int64_t at = begin * channels; at < end * channels; ++at) {
      least[at] = lesser(least[at], sign * (row[at + i * channels] + height));
    }
  };

  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(columns, none);
    std::ranges::fill(least, none);
    for (int j = 0; j < stencil.window.height; ++j) {
      reader.read_numbers(y * reader.step() + j, row.data());
      if (job.maximum && !job.heights) std::ranges::transform(row, row.begin(), std::negate{});
      if (separable) lower_to(columns.data(), row.data(), reader.samples());
      for (int i = 0; i < stencil.window.width && !separable; ++i) {
        if (!job.mask.is_set(i, j)) continue;
        job.heights ? take_grey_cell(i, j, y) : lower_to(least.data(), &row[i * channels], writer.samples());
      }
    }
    for (int i = 0; i < stencil.window.width && separable; ++i)
      lower_to(least.data(), &columns[i * channels], writer.samples());

    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      if constexpr (std::is_same_v<Number, double>)
        store_number(stencil.result, address, sign * least[i], Rounding::nearest_even);
      else
        store_quotient(stencil.result, address, sign * least[i], 1, Rounding::nearest_even);
    });
  }
}

template <class T>
void extremum_of_present(const Extremum& job, const ThreadTile& tile) {
  const int channels = job.stencil.src.channels;
  const Depth depth = Depth::of(job.stencil);
  const RowWriter writer(job.stencil, tile);
  for (std::int64_t y = 0; y < tile.height; ++y) {
    writer.for_each_sample(y, [&](std::int64_t i, void* address) {
      const Place place{tile.x + i / channels, tile.y + y, tile.item, static_cast<int>(i % channels)};
      *static_cast<T*>(address) = extremum_at<T>(job, depth, place);
    });
  }
}

}  // namespace

void extremum_of_long_integers(const Extremum& job, const ThreadTile& tile) { extremum_tile<Int128>(job, tile); }

bool extremum_general(const Extremum& job, Call& call) {
  const Size window = job.stencil.window;
  const Type type = job.stencil.src.type;
  const ThreadTiling tiling{
      tile_width(job.stencil, 1024),
      10.0 + (job.mask || job.heights || job.missing ? window.area() : window.width + window.height)};
  const auto of_tile = job.missing             ? dispatch(type, []<class T>() { return extremum_of_present<T>; })
                       : is_wide_integer(type) ? extremum_of_long_integers
                                               : extremum_tile<double>;
  for_each_tile(call, job.stencil, tiling, [&](const ThreadTile& tile) { of_tile(job, tile); });
  return true;
}

}  // namespace tamis::detail::cpu
