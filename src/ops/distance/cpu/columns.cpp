#include "ops/distance/cpu/columns.hpp"

#include <algorithm>
#include <bit>

#include "cpu/buffer.hpp"
#include "cpu/parallel.hpp"
#include "cpu/range.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr int band_height = Columns::band_height;

/// Sets bit `row` of each column that has a site there. Comparing in the sample's own type lets this vectorise.
template <class T>
void mark_sites(const DistanceMap& job, const T* samples, int row, std::uint32_t* __restrict bits) {
  const std::int64_t width = job.src.size.width;
  const RangeTest<T> is_site(job.sites);
  for (std::int64_t x = 0; x < width; ++x) bits[x] |= is_site(samples[x]) ? 1U << row : 0;
}

/// The gap from a band's row `row` up, or down, to a site: `Columns::none` or more if there is none.
std::uint32_t gap_up(const Columns::Band& band, std::int64_t x, int row) {
  const std::uint32_t bits = band.bits[x] << (31 - row);
  return bits != 0 ? std::countl_zero(bits) : band.above[x] + row;
}

std::uint32_t gap_down(const Columns::Band& band, std::int64_t x, int row) {
  const std::uint32_t bits = band.bits[x] >> row;
  return bits != 0 ? std::countr_zero(bits) : band.below[x] + (band_height - 1 - row);
}

}  // namespace

std::size_t Columns::bytes_for(Size size) {
  return 3 * ceil_div(size.height, band_height) * size.width * sizeof(std::uint32_t) + overrun;
}

Columns::Band Columns::band(std::int64_t index) const {
  std::uint32_t* first = words_ + 3 * index * size_.width;
  return {first, first + size_.width, first + 2 * size_.width};
}

Columns::Columns(const DistanceMap& job, std::int64_t item, bool inverted, void* memory, const Call& call)
    : size_(job.src.size), words_(static_cast<std::uint32_t*>(memory)) {
  const std::int64_t bands = ceil_div(size_.height, band_height);
  parallel_for(call, bands, static_cast<double>(size_.area()), [&](std::int64_t index) {
    std::uint32_t* bits = band(index).bits;
    const auto rows = static_cast<int>(std::min<std::int64_t>(band_height, size_.height - index * band_height));
    std::fill_n(bits, size_.width, 0);
    dispatch(job.src.type, [&]<class T>() {
      for (int row = 0; row < rows; ++row) mark_sites(job, job.src.row<T>(index * band_height + row, item), row, bits);
    });
    if (inverted)
      std::transform(bits, bits + size_.width, bits, [&](std::uint32_t word) { return word ^ ((1U << rows) - 1); });
  });

  constexpr std::int64_t strip = 512;
  parallel_for(call, ceil_div(size_.width, strip), 8.0 * bands * size_.width, [&](std::int64_t index) {
    const std::int64_t begin = index * strip;
    const std::int64_t end = std::min(begin + strip, size_.width);
    std::fill(band(0).above + begin, band(0).above + end, none);
    std::fill(band(bands - 1).below + begin, band(bands - 1).below + end, none);
    for (std::int64_t step = 1; step < bands; ++step) {
      const Band upper = band(step - 1);
      const Band lower = band(bands - step);
      std::uint32_t* above = band(step).above;
      std::uint32_t* below = band(bands - step - 1).below;
      for (std::int64_t x = begin; x < end; ++x) {
        above[x] = std::min(gap_up(upper, x, band_height - 1) + 1, none);
        below[x] = std::min(gap_down(lower, x, 0) + 1, none);
      }
    }
  });
}

void Columns::nearest_rows(std::int64_t y, std::int64_t x, std::int64_t count, std::int32_t* rows) const {
  const Band own = band(y / band_height).from(x);
  const auto row = static_cast<int>(y % band_height);
  const auto nearer = [from = static_cast<std::uint32_t>(y)](std::uint32_t up, std::uint32_t down) {
    return std::min(up, down) >= none ? -1 : static_cast<std::int32_t>(up <= down ? from - up : from + down);
  };
  // First as if the band had no sites, which vectorises.
  std::transform(own.above, own.above + count, own.below, rows, [&](std::uint32_t above, std::uint32_t below) {
    return nearer(above + row, below + (band_height - 1 - row));
  });
  for (std::int64_t i = 0; i < count; ++i) {
    if (own.bits[i] != 0) rows[i] = nearer(gap_up(own, i, row), gap_down(own, i, row));
  }
}

}  // namespace tamis::detail::cpu
