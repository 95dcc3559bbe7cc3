// A box by `WindowReduction`: down the columns, then along the row.
#include <algorithm>

#include "cpu/convert.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/present.hpp"
#include "cpu/quotient.hpp"
#include "cpu/window.hpp"
#include "ops/box/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

void read_lanes(const Division& division, const RowReader& reader, std::int64_t row, std::byte* lanes) {
  if (division.digits > 1) return read_digits(division.digits, reader, row, lanes);
  read_as(division.sums, reader, row, lanes);
  if (division.scale != 1) scale_row(division.sums, lanes, reader.samples(), division.scale);
}

}  // namespace

Division division_for(const BoxSum& job) {
  const Type input = job.stencil.src.type;
  Division division{Type::f64, job.stencil.result, job.divisor, job.stencil.rounding};
  if (is_float(input)) {
    if (fits_f32(input) && fits_f32(division.output)) division.sums = Type::f32;
    division.scale = job.float_scale();
    return division;
  }
  const auto [low, high] = limits_of(input);
  division.largest_sum = std::max(-low, high) * job.stencil.window.area();
  division.in_range = division.output == input && job.divisor == job.stencil.window.area();
  if (size_of(input) <= 2 && division.largest_sum < largest_i32_sum) division.sums = Type::i32;
  if (division.fits_16_bits()) division.sums = Type::u16;
  return division;
}

BoxSum narrowed(const BoxSum& job) {
  const BoxSum narrow{with_narrow_result(job.stencil), job.divisor};
  return division_for(narrow).sums == Type::u16 ? narrow : job;
}

bool box_by_blocks(const BoxSum& given, Call& call) {
  const BoxSum job = narrowed(given);
  Division division = division_for(job);
  if (!division.choose_digits(job.stencil.src.type)) return false;
  const WindowReduction window(job.stencil, Reduction::sum, division.sums, division.digits, division.largest_sum > 0);
  return for_each_tile_if_room(call, job.stencil, window.tiling(), [&](const ThreadTile& tile) {
    const RowReader reader(job.stencil, tile);
    const RowWriter writer(job.stencil, tile);
    window.run(
        tile, [&](std::int64_t j, std::byte* lanes) { read_lanes(division, reader, j, lanes); },
        [&](std::int64_t y, std::byte* sums) { division.write(sums, writer, y); });
  });
}

PresentSums present_sums(const OfPresent<BoxSum>& job) {
  const Stencil& stencil = job.stencil;
  const Division division = division_for(job);
  PresentSums sums{stencil,
                   job.absence,
                   job.gain,
                   division.sums == Type::u16 ? Type::i32 : division.sums,
                   division.largest_sum,
                   division.scale};
  const int count_bits = std::bit_width(static_cast<std::uint64_t>(stencil.window.area()));
  if (sums.lanes == Type::i32 && std::ldexp(division.largest_sum + 1, count_bits) < 0x1p31)
    sums.count_bits = count_bits;
  return sums;
}

bool box_of_present(const OfPresent<BoxSum>& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const PresentSums sums = present_sums(job);
  const WindowReduction window(stencil, Reduction::sum, sums.lanes, sums.digits(),
                               sums.largest_sum > 0 && sums.largest_sum < largest_f64_sum);
  return for_each_tile_if_room(call, stencil, window.tiling(), [&](const ThreadTile& tile) {
    const RowReader reader(stencil, tile);
    const RowWriter writer(stencil, tile);
    window.run(
        tile, [&](std::int64_t j, std::byte* lanes) { sums.read(reader, j, lanes); },
        [&](std::int64_t y, std::byte* row) { sums.write(row, writer, y); });
  });
}

}  // namespace tamis::detail::cpu
