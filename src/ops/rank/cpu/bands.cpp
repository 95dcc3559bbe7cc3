#include "ops/rank/cpu/bands.hpp"

#include <algorithm>

#include "cpu/reduce.hpp"
#include "cpu/row_reader.hpp"
#include "cpu/row_writer.hpp"
#include "ops/rank/cpu/means.hpp"

namespace tamis::detail::cpu {
namespace {

/// Gives a NaN's key, which is the greatest, to each result whose window holds one.
void mark_nans(const ConstView& src, const std::vector<Point>& cells, const std::byte* const* rows, std::byte* results,
               std::byte* spare, std::int64_t bytes) {
  std::vector<const std::byte*> taps(cells.size());
  point_at_cells(cells, rows, src.pixel_bytes(), taps);
  reducer(Reduction::maximum, key_type(src.type))(taps, spare, bytes);
  dispatch_keys(key_type(src.type), [&]<class T>() {
    auto* keys = reinterpret_cast<T*>(results);
    const std::size_t count = bytes / sizeof(T);
    std::transform(keys, keys + count, reinterpret_cast<const T*>(spare), keys,
                   [](T key, T greatest) { return greatest == std::numeric_limits<T>::max() ? greatest : key; });
  });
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

Rows extreme_keys(Type lanes, std::int64_t count) {
  Rows rows(2, count * size_of(lanes));
  dispatch_keys(lanes, [&]<class T>() {
    std::fill_n(rows.as<T>(0), count, std::numeric_limits<T>::min());
    std::fill_n(rows.as<T>(1), count, std::numeric_limits<T>::max());
  });
  return rows;
}

void select_in_bands(const Ranking& job, const ThreadTile& tile, int band_height, const SelectBand& select,
                     bool always_two) {
  const RowReader reader(job.stencil, tile);
  const RowWriter writer(job.stencil, tile);
  const Type type = reader.type();
  const std::vector<Point> cells = set_cells(job);
  const bool means = always_two || job.takes_a_mean();
  const std::int64_t step = reader.step();
  const std::int64_t kept = job.stencil.window.height + (band_height - 1) * step;
  const Rows ring(kept, reader.bytes());
  std::vector<const std::byte*> rows(kept);
  std::vector<std::byte*> out(means ? 2 * band_height : band_height);
  const Rows results(std::ssize(out) + 1, writer.bytes());
  for (std::int64_t r = 0; r < std::ssize(out); ++r) out[r] = results[r];
  std::byte* spare = results[std::ssize(out)];

  std::int64_t last_nan = -1;  // The latest row that may hold one.
  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += band_height) {
    for (; loaded < y * step + kept; ++loaded) {
      std::byte* row = ring.cyclic(loaded);
      reader.read(loaded, row);
      if (to_keys(type, row, reader.samples(), NanKey::greatest)) last_nan = loaded;
    }
    for (std::int64_t j = 0; j < kept; ++j) rows[j] = ring.cyclic(y * step + j);
    select(y, rows.data(), out.data(), writer.bytes());

    for (int r = 0; r < band_height && y + r < tile.height; ++r) {
      if (last_nan >= (y + r) * step) mark_nans(job.stencil.src, cells, &rows[r * step], out[r], spare, writer.bytes());
      from_keys(type, out[r], writer.samples());
      if (means) {
        std::byte* high = out[band_height + r];
        from_keys(type, high, writer.samples());
        take_means(type, out[r], high, writer.samples(), job.stencil.rounding);
      }
      writer.write(y + r, out[r]);
    }
  }
}

}  // namespace tamis::detail::cpu
