#include "ops/rank/cpu/bands.hpp"

#include <algorithm>

#include "cpu/convert.hpp"
#include "cpu/reduce.hpp"
#include "cpu/row_writer.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int32_t nan_key = INT32_MAX;

void mark_nans(const std::vector<Point>& cells, std::int64_t pixel, const std::byte* const* rows, std::byte* results,
               std::int32_t* spare, std::int64_t count) {
  std::vector<const std::byte*> taps(cells.size());
  std::ranges::transform(cells, taps.begin(), [&](Point cell) { return rows[cell.y] + cell.x * pixel; });
  reducer(Reduction::maximum, Type::i32)(taps, reinterpret_cast<std::byte*>(spare), count * 4);
  auto* keys = reinterpret_cast<std::int32_t*>(results);
  std::transform(keys, keys + count, spare, keys,
                 [](std::int32_t key, std::int32_t greatest) { return greatest == nan_key ? nan_key : key; });
}

}  // namespace

std::vector<Point> set_cells(const Ranking& job) {
  std::vector<Point> cells;
  cells.reserve(job.count);
  for (int y = 0; y < job.stencil.window.height; ++y) {
    for (int x = 0; x < job.stencil.window.width; ++x) {
      if (job.mask.is_set(x, y)) cells.push_back({x, y});
    }
  }
  return cells;
}

void select_in_bands(const Ranking& job, const ThreadTile& tile, int band_height, const SelectBand& select) {
  const RowReader reader(job.stencil, tile);
  const RowWriter writer(job.stencil, tile);
  const bool floats = reader.type() == Type::f32;
  const Ranks ranks = job.statistic.ranks(job.count);
  const std::vector<Point> cells = set_cells(job);
  const bool means = ranks.low != ranks.high;
  const std::int64_t kept = job.stencil.window.height + band_height - 1;
  const Rows ring(kept, reader.bytes());
  std::vector<const std::byte*> rows(kept);
  std::vector<std::byte*> out(means ? 2 * band_height : band_height);
  const Rows results(std::ssize(out) + 1, writer.bytes());
  for (std::int64_t r = 0; r < std::ssize(out); ++r) out[r] = results[r];
  auto* spare = results.as<std::int32_t>(std::ssize(out));

  std::int64_t last_nan = -1;  // The latest row that may hold one.
  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += band_height) {
    for (; loaded < y + kept; ++loaded) {
      std::byte* row = ring.cyclic(loaded);
      reader.read(loaded, row);
      if (floats && to_ordered(row, row, reader.samples(), nan_key)) last_nan = loaded;
    }
    for (std::int64_t j = 0; j < kept; ++j) rows[j] = ring.cyclic(y + j);
    select(rows.data(), out.data(), writer.bytes());

    for (int r = 0; r < band_height && y + r < tile.height; ++r) {
      if (last_nan >= y + r) mark_nans(cells, job.stencil.src.pixel_bytes(), &rows[r], out[r], spare, writer.samples());
      if (floats) from_ordered(out[r], writer.samples());
      if (means) {
        std::byte* high = out[band_height + r];
        if (floats) from_ordered(high, writer.samples());
        dispatch_among<std::uint8_t, std::uint16_t, std::int16_t, std::int32_t, float>(reader.type(), [&]<class T>() {
          take_means(reinterpret_cast<T*>(out[r]), reinterpret_cast<const T*>(high), writer.samples(),
                     job.stencil.rounding);
        });
      }
      writer.write(y + r, out[r]);
    }
  }
}

}  // namespace tamis::detail::cpu
