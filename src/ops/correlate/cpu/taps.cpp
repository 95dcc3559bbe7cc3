// Direct correlation over a ring of converted rows. A separable kernel runs along each row as it enters the ring.
// Limited by multiply-adds.
#include <array>

#include "cpu/convert.hpp"
#include "ops/correlate/cpu/arithmetic.hpp"
#include "ops/correlate/cpu/kernels.hpp"
#include "ops/correlate/cpu/methods.hpp"
#include "ops/correlate/cpu/tuning.hpp"

namespace tamis::detail::cpu {
namespace {

/// A padded row as the lanes that its first taps take. `raw` has room for its samples.
void read_lanes(const WeightedSums& job, const RowReader& reader, std::int64_t row, std::byte* raw, std::byte* lanes) {
  const Taps& first = job.along_x ? job.along_x : job.last;
  if (job.present != nullptr) {
    job.present->read(reader, row, lanes);
    if (is_in_pairs(first.arithmetic)) pair_up_lanes(reader.type(), lanes, first.step / 2, 2 * reader.samples());
    return;
  }
  if (job.division.digits > 1) return read_digits(job.division.digits, reader, row, lanes);
  if (first.arithmetic == Arithmetic::fractions)
    return make_fractions(reader.type(), reader.row(row), lanes, reader.samples());
  if (!is_in_pairs(first.arithmetic)) return read_as(job.division.sums, reader, row, lanes);
  reader.read(row, raw);
  make_pairs(reader.type(), raw, first.step / 2, lanes, reader.samples());
}

void sum_tile(const Stencil& stencil, const WeightedSums& job, const ThreadTile& tile) {
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  const int sample = job.division.digits * size_of(job.division.sums);
  const std::int64_t count = job.division.digits * writer.samples();
  const int rows = job.last.down >= rows_at_once - 1 && reader.step() == 1 && tile.height > 1 ? rows_at_once : 1;
  const int kept = job.last.down + rows - 1;
  const std::int64_t padded = reader.samples() + stencil.src.channels;  // The last pixel's partner has the weight 0.
  const Rows ring(kept, (job.along_x ? writer.samples() : padded) * sample);
  const Rows converted(1, padded * sample);
  const Rows raw(1, padded * size_of(reader.type()));
  const Rows sums(rows, writer.samples() * sample);
  const Correlate along_row = job.along_x ? correlator(job.along_x, 1) : nullptr;
  const Correlate over_ring = correlator(job.last, rows);

  std::vector<const std::byte*> in(2 * kept);  // Twice round the ring, so that any window's rows are a run of it.
  for (std::size_t j = 0; j < in.size(); ++j) in[j] = ring.cyclic(j);
  std::array<std::byte*, rows_at_once> out{};
  for (int r = 0; r < rows; ++r) out[r] = sums[r];
  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += rows) {
    const std::int64_t top = y * reader.step();
    for (; loaded < top + kept; ++loaded) {
      std::byte* slot = ring.cyclic(loaded);
      std::byte* lanes = job.along_x ? converted[0] : slot;
      read_lanes(job, reader, loaded, raw[0], lanes);
      if (job.along_x) along_row(job.along_x, &lanes, &slot, count);
    }
    over_ring(job.last, &in[top % kept], out.data(), count);
    for (int r = 0; r < rows && y + r < tile.height; ++r)
      job.present != nullptr ? job.present->write(out[r], writer, y + r) : job.division.write(out[r], writer, y + r);
  }
}

bool sum_over_rings(const Correlation& job, const WeightedSums& sums, Call& call) {
  const Stencil& stencil = job.stencil;
  const int digits = sums.division.digits;
  ThreadTiling tiling = ring_tiling(stencil, stencil.window.height + 2 * rows_at_once + 1,
                                    digits * size_of(sums.division.sums), digits * (1 + job.weight_count() / 12.0));
  tiling.row_multiple = rows_at_once;
  if (job.separable() && tiling.bytes > 3 * correlate_tuning::most_separable_ring_bytes) {
    // Its ring has no padding, and beside so many taps it costs little to read that again for each narrow tile.
    const std::int64_t pixel = stencil.src.channels * digits * size_of(sums.division.sums);
    const std::int64_t row = std::max(correlate_tuning::most_separable_ring_bytes / stencil.window.height, overrun);
    tiling.max_width = std::clamp<std::int64_t>(row / overrun * overrun / pixel, 1, tiling.max_width);
    tiling.bytes = (stencil.window.height + 2 * rows_at_once) * Rows::stride_for(tiling.max_width * pixel) +
                   3 * (tiling.max_width + stencil.window.width) * pixel;
  }
  return for_each_tile_if_room(call, stencil, tiling, [&](const ThreadTile& tile) { sum_tile(stencil, sums, tile); });
}

}  // namespace

bool correlate_taps(const Correlation& given, Call& call) {
  const Correlation job = narrowed(given);
  const Arithmetic arithmetic = arithmetic_for(job);
  Division division = division_for(job, arithmetic);
  return division.choose_digits(job.stencil.src.type) &&
         sum_over_rings(job, weighted_sums(job, arithmetic, division), call);
}

bool correlate_present(const OfPresent<Correlation>& job, Call& call) {
  const PresentSums present = present_sums(job, true);
  return sum_over_rings(job, weighted_sums(job, present, present.digits()), call);
}

}  // namespace tamis::detail::cpu
