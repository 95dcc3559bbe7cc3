// A box by `WindowReduction`: down the columns, then along the row.
#include <algorithm>

#include "cpu/convert.hpp"
#include "cpu/quotient.hpp"
#include "cpu/window.hpp"
#include "ops/box/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// With the narrowest lanes that hold the sums.
Division division_for(const BoxSum& job) {
  const Type input = job.stencil.src.type;
  Division division{Type::f64, job.stencil.result, job.divisor, job.stencil.rounding};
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

template <class T>
void scale_row(const std::byte* in, std::byte* out, std::int64_t count, T scale) {
  const auto* samples = reinterpret_cast<const T*>(in);
  std::transform(samples, samples + count, reinterpret_cast<T*>(out), [scale](T sample) { return sample * scale; });
}

void read_lanes(const Division& division, const RowReader& reader, std::int64_t row, std::byte* lanes) {
  if (division.sums == Type::f32)
    return scale_row(reader.row(row), lanes, reader.samples(), static_cast<float>(division.scale));
  read_as(division.sums, reader, row, lanes);
  if (division.scale != 1) scale_row(lanes, lanes, reader.samples(), division.scale);
}

}  // namespace

bool box_by_blocks(const BoxSum& job, Call& call) {
  const Division division = division_for(job);
  if (division.largest_sum >= 0x1p53) return false;  // Not even a double would hold the sums.
  const WindowReduction window(job.stencil, {}, Reduction::sum, division.sums);
  return for_each_tile_if_room(call, job.stencil, window.tiling(), [&](const ThreadTile& tile) {
    const RowReader reader(job.stencil, tile);
    const RowWriter writer(job.stencil, tile);
    window.run(
        tile, [&](std::int64_t j, std::byte* lanes) { read_lanes(division, reader, j, lanes); },
        [&](std::int64_t y, std::byte* sums) { division.write(sums, writer, y); });
  });
}

}  // namespace tamis::detail::cpu
