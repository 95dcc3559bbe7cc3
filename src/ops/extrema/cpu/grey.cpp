// Grey masks, cell by cell over a ring of rows, in the narrowest lanes whose sums round as a double's would. Limited by
// an unaligned load, an addition and a comparison for each cell, or for each pair of them if the heights are mirrored.
// Integers of 64 bits are doubles too, until a tile meets one that is too large.
#include <algorithm>
#include <array>

#include "core/rounding.hpp"
#include "cpu/convert.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/row_writer.hpp"
#include "ops/extrema/cpu/grey_kernels.hpp"
#include "ops/extrema/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

/// An estimate of the narrowest rows that repay a pass over two.
constexpr int least_paired_width = 7;

Type lanes_for(const Extremum& job) {
  const Type type = job.stencil.src.type;
  if (!is_float(type)) return size_of(type) == 1 ? Type::i16 : size_of(type) == 2 ? Type::i32 : Type::f64;
  // A double has over twice a float's digits, so rounding the sum of two floats to it first would change nothing.
  bool floats = type == Type::f32;
  job.heights.for_each_number([&](double height) { floats = floats && static_cast<float>(height) == height; });
  return floats ? Type::f32 : Type::f64;
}

class Plan {
 public:
  explicit Plan(const Extremum& job);

  [[nodiscard]] ThreadTiling tiling() const {
    return ring_tiling(job_.stencil, job_.stencil.window.height + pairs_ + 2, size_of(lanes_),
                       1 + cells_ * size_of(lanes_) / 32.0);
  }
  void run(const ThreadTile& tile) const;

 private:
  /// Sets the lanes of row `j` that lie outside src to `neutral_`.
  void ignore_border(const RowReader& reader, std::int64_t j, std::byte* row) const;

  const Extremum& job_;
  Type lanes_;
  double neutral_;          // With any height it stays beyond the samples' range, on the side that never wins.
  double cancelled_ = NAN;  // The sample whose sum with one of the heights is NaN, if there is one.
  std::vector<GreyRow> mask_;
  std::int64_t cells_ = 0;
  std::int64_t pairs_;  // So many of the first rows each stand for one of the last too, which `mask_` then lacks.
  std::array<GreyRow, 2> pair_;  // A mask that adds nothing to either of two rows.
};

Plan::Plan(const Extremum& job)
    : job_(job),
      lanes_(lanes_for(job)),
      pairs_(job.heights.width >= least_paired_width && job.has_mirrored_heights() ? job.heights.height / 2 : 0) {
  mask_.resize(job.heights.height - pairs_);
  for (GreyRow& row : pair_) store_number(lanes_, row.emplace_back().height, -0.0, Rounding::nearest_even);
  // A height of the samples' whole range already saturates them all.
  const auto [low, high] = limits_of(job.stencil.src.type);
  const double range = high - low;
  neutral_ = (job.maximum ? -1 : 1) * (is_float(lanes_) ? HUGE_VAL : 4 * range);
  for (int y = 0; y < std::ssize(mask_); ++y) {
    for (int x = 0; x < job.heights.width; ++x) {
      if (!job.mask.is_set(x, y)) continue;
      GreyCell& cell = mask_[y].emplace_back(GreyCell{std::int64_t{x} * job.stencil.src.channels * size_of(lanes_)});
      store_number(lanes_, cell.height, std::clamp(job.height_sign * job.heights.number(x, y), -range, range),
                   Rounding::nearest_even);
      if (std::isinf(job.heights.number(x, y))) cancelled_ = -neutral_;
      ++cells_;
    }
  }
}

void Plan::ignore_border(const RowReader& reader, std::int64_t j, std::byte* row) const {
  const auto counted = reader.counted(j);
  dispatch_among<std::int16_t, std::int32_t, float, double>(lanes_, [&]<class T>() {
    T* lanes = reinterpret_cast<T*>(row);
    const int channels = job_.stencil.src.channels;
    std::fill(lanes, lanes + counted.first * channels, static_cast<T>(neutral_));
    std::fill(lanes + counted.second * channels, lanes + reader.samples(), static_cast<T>(neutral_));
  });
}

void Plan::run(const ThreadTile& tile) const {
  const Stencil& stencil = job_.stencil;
  const RowReader reader(stencil, tile);
  const RowWriter writer(stencil, tile);
  const std::int64_t height = stencil.window.height;
  const Rows ring(height, reader.samples() * size_of(lanes_));
  const Rows results(1, writer.samples() * size_of(lanes_));
  std::vector<const std::byte*> in(2 * height);  // Twice round the ring, so that any window's rows are a run of it.
  for (std::size_t j = 0; j < in.size(); ++j) in[j] = ring.cyclic(j);
  const Rows paired(pairs_, reader.samples() * size_of(lanes_));
  std::vector<const std::byte*> rows(mask_.size());

  std::int64_t last_special = -1;  // The latest row that holds a NaN or -0.
  for (std::int64_t y = 0, loaded = 0; y < tile.height; ++y) {
    const std::int64_t top = y * reader.step();
    for (; loaded < top + height; ++loaded) {
      std::byte* row = ring.cyclic(loaded);
      read_as(lanes_, reader, loaded, row);
      if (reader.ignores_border()) ignore_border(reader, loaded, row);
      if (is_float(reader.type()) && needs_care(lanes_, row, reader.samples(), cancelled_)) last_special = loaded;
      if (is_wide_integer(reader.type()) && outgrows_doubles(reinterpret_cast<const double*>(row), reader.samples()))
        return extremum_of_long_integers(job_, {{tile.x, tile.y + y, tile.width, tile.height - y}, tile.item});
    }
    const GreyExtremum extremum = grey_extremum(lanes_, job_.maximum, last_special >= top);
    const std::byte* const* window = &in[top % height];
    std::copy_n(window, rows.size(), rows.begin());
    for (std::int64_t j = 0; j < pairs_; ++j) {
      const std::byte* both[] = {window[j], window[height - 1 - j]};
      extremum(pair_, both, neutral_, paired[j], reader.samples() * size_of(lanes_));
      rows[j] = paired[j];
    }
    extremum(mask_, rows.data(), neutral_, results[0], writer.samples() * size_of(lanes_));
    writer.write_from(y,
                      [&](std::byte* out) { convert_row(lanes_, results[0], stencil.result, out, writer.samples()); });
  }
}

}  // namespace

bool extremum_by_grey_cells(const Extremum& job, Call& call) {
  const Plan plan(job);
  return for_each_tile_if_room(call, job.stencil, plan.tiling(), [&](const ThreadTile& tile) { plan.run(tile); });
}

}  // namespace tamis::detail::cpu
