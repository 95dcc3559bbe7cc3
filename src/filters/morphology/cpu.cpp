// The CPU's methods for morphology, and the general one: a row of minima at a time, in double.
#include "filters/morphology/cpu.hpp"

#include <algorithm>

#include "core/rounding.hpp"
#include "cpu/sink.hpp"
#include "cpu/source.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// The two orders of comparing disagree only for zeros of either sign and for NaN, and then the union of their bits
/// is -0 or a NaN. With no branch, this vectorises.
double lesser(double a, double b) {
  return bits_as<double>(bits_as<std::uint64_t>(a < b ? a : b) | bits_as<std::uint64_t>(b < a ? b : a));
}

void lower_to(double* least, const double* values, std::int64_t count) {
  std::transform(least, least + count, values, least, [](double a, double b) { return lesser(a, b); });
}

/// A maximum is minus the minimum of the negated samples.
void extremum_tile(const Extremum& job, const Tile& tile) {
  const Stencil& stencil = job.stencil;
  const std::int64_t channels = stencil.src.channels;
  const double sign = job.maximum ? -1 : 1;
  const bool separable = !job.mask && !job.heights;
  const Source source(stencil, tile);
  const Sink sink(stencil, tile);
  std::vector<double> row(source.samples());
  std::vector<double> columns(source.samples());
  std::vector<double> least(sink.samples());

  const auto take_grey_cell = [&](int i, int j, std::int64_t y) {
    std::int64_t begin = 0;
    std::int64_t end = tile.width;
    if (stencil.border == Border::ignore) {
      if (border_index(tile.y + stencil.origin.y + y + j, stencil.src.size.height, Border::ignore) < 0) return;
      const std::int64_t left = tile.x + stencil.origin.x + i;
      begin = std::max(begin, -left);
      end = std::min(end, stencil.src.size.width - left);
    }
    const double height = job.height_sign * job.heights.number(i, j);
    for (std::int64_t at = begin * channels; at < end * channels; ++at) {
      least[at] = lesser(least[at], sign * (row[at + i * channels] + height));
    }
  };

  for (std::int64_t y = 0; y < tile.height; ++y) {
    std::ranges::fill(columns, HUGE_VAL);
    std::ranges::fill(least, HUGE_VAL);
    for (int j = 0; j < stencil.window.height; ++j) {
      source.read_numbers(y + j, row.data());
      if (job.maximum && !job.heights) std::ranges::transform(row, row.begin(), std::negate{});
      if (separable) lower_to(columns.data(), row.data(), source.samples());
      for (int i = 0; i < stencil.window.width && !separable; ++i) {
        if (!job.mask.is_set(i, j)) continue;
        job.heights ? take_grey_cell(i, j, y) : lower_to(least.data(), &row[i * channels], sink.samples());
      }
    }
    for (int i = 0; i < stencil.window.width && separable; ++i)
      lower_to(least.data(), &columns[i * channels], sink.samples());

    dispatch(stencil.dst.type, [&]<class T>() {
      const T* other =
          job.store == Store::extremum ? nullptr : job.other.row<T>(tile.y + y, tile.item) + tile.x * channels;
      sink.for_each_sample(y, [&](std::int64_t i, void* address) {
        T result = to_sample<T>(sign * least[i]);
        if (job.store == Store::other_minus_extremum) result = difference_of(other[i], result);
        if (job.store == Store::extremum_minus_other) result = difference_of(result, other[i]);
        *static_cast<T*>(address) = result;
      });
    });
  }
}

void general(const Extremum& job, Call& call) {
  const Size window = job.stencil.window;
  const Tiling tiling{tile_width(job.stencil, 1024),
                      10.0 + (job.mask || job.heights ? window.area() : window.width + window.height)};
  for_each_tile(call, job.stencil, tiling, [&](const Tile& tile) { extremum_tile(job, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<Extremum> cpu_methods() {
  static constexpr Method<Extremum> methods[] = {{"sliding", cpu::sliding_fit, cpu::sliding},
                                                 {"general", nullptr, cpu::general}};
  return methods;
}

}  // namespace tamis::detail
